#include "common.h"
#include <algorithm>

static struct Truck { int urgency, load; } world[24];

static void init(samerun_fields setup) {
    generator = (uint32_t)samerun_get_uint(setup, "seed");
    for (Truck &truck : world) truck = {int(roll() % 4), 0};
}

static void step(samerun_fields input) {
    int dx = (int)samerun_get_int(input, "dx");
    bool act = samerun_get_bool(input, "act");
    if (!act) return;
    std::sort(world, world + 24, [](Truck a, Truck b) { return a.urgency > b.urgency; }); /* at fault */
    world[0].load += 2 + dx;
    world[0].urgency = roll() % 4;
}

static void state(samerun_out *out) {
    samerun_open_list(out, "loads");
    for (Truck truck : world) samerun_put_int(out, NULL, truck.load);
    samerun_close(out);
}

EXPORT_GAME(world)
