#include "common.h"

static struct { float speed, x; } world;

static void init(samerun_fields setup) {
    generator = (uint32_t)samerun_get_uint(setup, "seed");
    world.speed = roll() % 100 / 64.0f;
    world.x = 0;
}

static void step(samerun_fields input) {
    int dx = (int)samerun_get_int(input, "dx");
    bool act = samerun_get_bool(input, "act");
    float push = act ? 0.75f : dx / 8.0f;
    world.speed = world.speed * 0.97f + push; /* at fault */
    world.x += world.speed;
}

static void state(samerun_out *out) {
    samerun_put_float(out, "speed", world.speed);
    samerun_put_float(out, "x", world.x);
}

EXPORT_GAME(world)
