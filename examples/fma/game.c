// A ball on a spring. For aarch64, compilers fuse `a * b + c` into one instruction that rounds once;
// for plain x86-64 and for wasm they cannot, so the sum is rounded twice.
#include <samerun.h>

static struct { double x, speed; } ball;

static void init(samerun_fields setup) {
    ball.x = (double)(samerun_get_int(setup, "seed") % 100);
    ball.speed = 0;
}

static void step(samerun_fields input) {
    ball.speed = ball.speed * 0.99 + (samerun_get_float(input, "push") - ball.x * 0.3);
    ball.x += ball.speed * 0.016;
}

static void state(samerun_out *out) {
    samerun_put_float(out, "x", ball.x);
    samerun_put_float(out, "speed", ball.speed);
}

SAMERUN_EXPORT({.name = "spring", .init = init, .step = step, .state = state})
