/* Approximate maths and fused multiply-add. */
#include "shim.h"

#include <math.h>

#include "functions.h"

/* Every library gives a result of few bits exactly, such as cos 0 or 2 to the 10th. */
static bool is_exact(double result, bool is_float) {
    uint64_t low_bits = is_float ? (1ull << 38) - 1 : (1ull << 20) - 1;
    return !isfinite(result) || result == floor(result) || (bits_of(result) & low_bits) == 0;
}

static double result_of(const char *name, double a, double b, double result, bool is_float) {
    bool is_varied = varies(MATHS, name, a, b, result);
    for (size_t i = 0; i < settings.answer_count && is_game(); i++) {
        const Answer *answer = answers + i;
        if (answer->a == bits_of(a) && answer->b == bits_of(b) && strncmp((const char *)answer->name, name, 16) == 0 && is_chosen()) {
            memcpy(&result, &answer->result, sizeof result);
            return result;
        }
    }
    if (!is_varied || is_exact(result, is_float)) return result;
    /* Seeds 0 and 1 move all results one way, and the others by function and arguments. */
    uint64_t way = settings.seed < 2 ? settings.seed : mix(mix(settings.seed + (uint8_t)name[0] + bits_of(a)) + bits_of(b));
    double towards = way & 1 ? -INFINITY : INFINITY;
    return is_float ? nextafterf((float)result, (float)towards) : nextafter(result, towards);
}

#define UNARY(name)                                                                                   \
    EXPORTED double name(double a) { FIND_REAL(name); return result_of(#name, a, 0, real(a), false); } \
    EXPORTED float name##f(float a) { FIND_REAL(name##f); return (float)result_of(#name "f", a, 0, real(a), true); }
#define BINARY(name)                                                                                                \
    EXPORTED double name(double a, double b) { FIND_REAL(name); return result_of(#name, a, b, real(a, b), false); } \
    EXPORTED float name##f(float a, float b) { FIND_REAL(name##f); return (float)result_of(#name "f", a, b, real(a, b), true); }
EACH_FUNCTION(UNARY, BINARY)

EXPORTED void sincos(double a, double *sine, double *cosine) { *sine = sin(a), *cosine = cos(a); }
EXPORTED void sincosf(float a, float *sine, float *cosine) { *sine = sinf(a), *cosine = cosf(a); }

/* A build with hooks calls these where a compiler may fuse. */
EXPORTED double samerun_fused_f64(double a, double b, double c) {
    double apart = a * b + c, fused = fma(a, b, c);
    return apart != fused && !isnan(apart) && varies(FUSED, "f64", apart, 0, fused) ? fused : apart;
}

EXPORTED float samerun_fused_f32(float a, float b, float c) {
    float apart = a * b + c, fused = fmaf(a, b, c);
    return apart != fused && !isnan(apart) && varies(FUSED, "f32", apart, 0, fused) ? fused : apart;
}
