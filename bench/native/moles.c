#include "common.h"

static struct { int hammer, x, y; } world;

static void surface(int x, int y) {
    world.x = x;
    world.y = y;
}

static void init(samerun_fields setup) {
    generator = (uint32_t)samerun_get_uint(setup, "seed");
    world.hammer = world.x = world.y = 0;
}

static void step(samerun_fields input) {
    int dx = (int)samerun_get_int(input, "dx");
    bool act = samerun_get_bool(input, "act");
    world.hammer = (world.hammer + 4 + dx) % 4;
    if (act && world.hammer == world.x % 4) surface(roll() % 16, roll() % 9); /* at fault */
}

static void state(samerun_out *out) {
    samerun_put_int(out, "hammer", world.hammer);
    samerun_put_int(out, "x", world.x);
    samerun_put_int(out, "y", world.y);
}

EXPORT_GAME(world)
