#include "common.h"

static struct { int price, purse; } world;

static void init(samerun_fields setup) {
    generator = (uint32_t)samerun_get_uint(setup, "seed");
    world.price = 100;
    world.purse = 0;
}

static void step(samerun_fields input) {
    int dx = (int)samerun_get_int(input, "dx");
    bool act = samerun_get_bool(input, "act");
    char swing = (char)(roll() % 7 + 3 * dx);
    if (act) world.price += swing; /* at fault */
    world.purse += dx * world.price;
}

static void state(samerun_out *out) {
    samerun_put_int(out, "price", world.price);
    samerun_put_int(out, "purse", world.purse);
}

EXPORT_GAME(world)
