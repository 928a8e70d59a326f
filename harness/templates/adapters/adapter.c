// Connects samerun to your game. Fill in the three hooks, then delete the `#error` at the end.
// samerun supplies its header, and keeps a copy to read in .samerun/include/.
#include <samerun.h>
// PROJECT_LINES

// Starts a game from the setup alone, whatever ran before.
static void adapter_init(samerun_fields setup) {
    uint64_t seed = samerun_get_uint(setup, "seed");
    (void)seed;
}

// Advances the game by one tick. The input's fields are declared in samerun.toml.
static void adapter_step(samerun_fields input) {
    int64_t dx = samerun_get_int(input, "dx");
    bool fire = samerun_get_bool(input, "fire");
    (void)dx, (void)fire;
}

// What must match on every runtime. Leave out pointers, caches and what is only drawn.
static void adapter_state(samerun_out *out) {
    samerun_put_int(out, "score", 0);
}

SAMERUN_EXPORT({.name = "GAME_NAME", .init = adapter_init, .step = adapter_step, .state = adapter_state})

#error "fill in the adapter's hooks, then delete this line"
