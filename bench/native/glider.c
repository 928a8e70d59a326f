#include "common.h"
#include <math.h>

static struct { double angle, height; } world;

static void init(samerun_fields setup) {
    generator = (uint32_t)samerun_get_uint(setup, "seed");
    world.angle = roll() % 628 / 100.0;
    world.height = 0;
}

static void step(samerun_fields input) {
    int dx = (int)samerun_get_int(input, "dx");
    bool act = samerun_get_bool(input, "act");
    world.angle += dx / 16.0;
    if (act) world.height = sin(world.angle); /* at fault */
}

static void state(samerun_out *out) {
    samerun_put_float(out, "angle", world.angle);
    samerun_put_float(out, "height", world.height);
}

EXPORT_GAME(world)
