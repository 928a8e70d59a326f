/* samerun_math.h: maths that gives the same bits on every platform, and the same as samerun_sdk::math
 * in Rust and portable-math.js. MIT licence.
 *
 *     double samerun_sin(x), _cos, _tan, _exp, _log, _atan2(y, x), _pow(x, y), _hypot(x, y)
 *     float samerun_sinf(x) and so on, which round those
 *
 * It is C99 and C++, and needs no C library. Do not build it with -ffast-math, with clang's
 * -ffp-contract=fast, or for the x87. Names that end in an underscore are its own.
 *
 * The algorithms and constants are those of fdlibm and musl. The order of the operations decides the
 * last bit, so do not rearrange an expression.
 *
 * fdlibm: Copyright (C) 1993, 2004 by Sun Microsystems, Inc. All rights reserved.
 *   Developed at SunPro, a Sun Microsystems, Inc. business.
 *   Permission to use, copy, modify, and distribute this software is freely granted,
 *   provided that this notice is preserved.
 * musl: Copyright (c) 2005-2020 Rich Felker, et al. MIT licence.
 */
#ifndef SAMERUN_MATH_H
#define SAMERUN_MATH_H

#include <stdbool.h>
#include <stdint.h>

/* No compiler may fuse a multiplication and an addition here. */
#if defined(__clang__)
#define SAMERUN_APART_ _Pragma("clang fp contract(off)")
#else
#define SAMERUN_APART_
#pragma GCC push_options
#pragma GCC optimize("fp-contract=off")
#endif

#define SAMERUN_PI_ 3.141592653589793
#define SAMERUN_INFINITY_ __builtin_inf()
#define SAMERUN_NAN_ __builtin_nan("")

typedef union { double value; uint64_t bits; } samerun_double_;
/* A number as the sum of two. */
typedef struct { double head, tail; } samerun_split_;
/* An angle as a count of quarter turns, and a remainder within a quarter of pi. */
typedef struct { int turns; double head, tail; } samerun_angle_;

static inline uint64_t samerun_bits_(double x) { samerun_double_ own = {x}; return own.bits; }
static inline double samerun_from_bits_(uint64_t bits) { samerun_double_ own; own.bits = bits; return own.value; }
/* The exponent and the top 20 fraction bits of |x|. */
static inline int32_t samerun_high_(double x) { return (int32_t)(samerun_bits_(x) >> 32 & 0x7fffffff); }
static inline double samerun_with_high_(double x, int32_t word) { return samerun_from_bits_((uint64_t)word << 32 | (uint32_t)samerun_bits_(x)); }
/* Cut to 21 bits, so that the product of two such numbers is exact. */
static inline double samerun_short_(double x) { return samerun_from_bits_(samerun_bits_(x) >> 32 << 32); }
static inline double samerun_two_to_(int n) { return samerun_with_high_(0, (n + 1023) << 20); }
static inline double samerun_abs_(double x) { return samerun_from_bits_(samerun_bits_(x) << 1 >> 1); }
static inline bool samerun_is_negative_(double x) { return samerun_bits_(x) >> 63; }
static inline int samerun_sign_(double x) { return (x > 0) - (x < 0); }
static inline double samerun_truncate_(double x) { return samerun_high_(x) >= 0x43300000 ? x : (double)(int64_t)x; }

static inline double samerun_scale_(double x, int n) {
    if (n > 1023) return x * samerun_two_to_(1023) * samerun_two_to_(n - 1023);
    if (n < -1022) return x * samerun_two_to_(-969) * samerun_two_to_(n + 969);
    return x * samerun_two_to_(n);
}

/* Horner's rule, constant term first. */
static inline double samerun_series_(double x, const double *terms, int count) {
    SAMERUN_APART_
    double sum = terms[--count];
    while (count > 0) sum = terms[--count] + x * sum;
    return sum;
}
#define SAMERUN_SERIES_(x, terms) samerun_series_(x, terms, sizeof terms / sizeof *terms)

/* Payne-Hanek reduction, for x of at least 2^20 quarter turns. Its large numbers are in base 2^24. */
static inline samerun_angle_ samerun_reduce_huge_(double x) {
    SAMERUN_APART_
    static const int32_t two_over_pi[] = {
        0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163, 0xabdebb, 0xc561b7,
        0x246e3a, 0x424dd2, 0xe00649, 0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129, 0xa73ee8, 0x8235f5, 0x2ebb44, 0x84e99c,
        0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c, 0x845f8b, 0xbdf928, 0x3b1ff8, 0x97ffde, 0x05980f, 0xef2f11,
        0x8b5a0a, 0x6d1f6d, 0x367ecf, 0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d, 0x7527ba, 0xc7ebe5, 0xf17b3d, 0x0739f7,
        0x8a5292, 0xea6bfb, 0x5fb11f, 0x8d5d08, 0x560330, 0x46fc7b, 0x6babf0, 0xcfbc20, 0x9af436, 0x1da9e3, 0x91615e,
        0xe61b08, 0x659985, 0x5f14a0, 0x68408d, 0xffd880, 0x4d7327, 0x310606, 0x1556ca, 0x73a8c9, 0x60e27b, 0xc08c6b};
    static const double half_pi[] = {1.570796251296997, 7.549789415861596e-8, 5.390302529957765e-15, 3.282003415807913e-22, 1.270655753080676e-29};
    const int exponent = (samerun_high_(x) >> 20) - 1023 - 23, first = exponent > 3 ? (exponent - 3) / 24 : 0;
    const uint64_t mantissa = (samerun_bits_(x) & 0xfffffffffffffu) | 0x10000000000000u;
    const int64_t digits[] = {(int64_t)(mantissa >> 29), (int64_t)(mantissa >> 5 & 0xffffff), (int64_t)(mantissa << 19 & 0xffffff)};
    for (int taken = 5;;) {
        /* The product, lowest digit first, of which `point` bits are the fraction. */
        int64_t product[24] = {0}, carry = 0;
        const int point = 24 * (first + taken - 1) + 24 - exponent;
        for (int at = 0; at < 24; at++, carry >>= 24) {
            for (int i = 0, k = first + taken - 1 - at; i < 3 && at < taken; i++, k--) carry += k >= 0 && k < 66 ? digits[i] * two_over_pi[k] : 0;
            product[at] = carry & 0xffffff;
        }
        const int whole = point / 24, bit = point % 24, is_over_half = (int)(product[(point - 1) / 24] >> (point - 1) % 24 & 1);
        const int turns = (int)((product[whole] | product[whole + 1] << 24) >> bit & 3) + is_over_half;
        carry = 1;
        for (int at = 0; at <= whole && is_over_half; at++, carry >>= 24) product[at] = (carry += 0xffffff - product[at]) & 0xffffff;
        product[whole] &= ((int64_t)1 << bit) - 1;
        int count = whole + 1;
        while (count > 0 && product[count - 1] == 0) count--;
        /* Near a multiple of a quarter turn the leading digits cancel, and more must be brought in. */
        if (count < 5) {
            taken += 5 - count;
            continue;
        }
        double columns[24], head = 0;
        for (int i = 0; i < count; i++) {
            columns[i] = 0;
            for (int k = 0; k < 5 && k <= i; k++) {
                const int at = count - 1 - (i - k);
                columns[i] += half_pi[k] * ((double)product[at] * samerun_two_to_(24 * at - point));
            }
        }
        for (int i = count - 1; i >= 0; i--) head += columns[i];
        double tail = -head;
        for (int i = 0; i < count; i++) tail += columns[i];
        const samerun_angle_ angle = {turns & 3, is_over_half ? -head : head, is_over_half ? -tail : tail};
        return angle;
    }
}

/* For a finite x beyond a quarter of pi. */
static inline samerun_angle_ samerun_reduce_(double x) {
    SAMERUN_APART_
    static const double pieces[3][2] = {{1.5707963267341256, 6.077100506506192e-11}, {6.077100506303966e-11, 2.0222662487959506e-21}, {2.0222662487111665e-21, 8.4784276603689e-32}};
    const int32_t word = samerun_high_(x);
    if (word >= 0x413921fb) {
        const samerun_angle_ own = samerun_reduce_huge_(samerun_abs_(x)), opposite = {-own.turns, -own.head, -own.tail};
        return x < 0 ? opposite : own;
    }
    const bool one_serves = word <= 0x401c463b && (word & 0xfffff) != 0x921fb && word != 0x4012d97c;
    const double rounder = 6755399441055744.0;
    const double turns = one_serves ? samerun_sign_(x) * (word <= 0x4002d97c ? 1 : word <= 0x400f6a7a ? 2 : word <= 0x4015fdbc ? 3 : 4) : x * 0.6366197723675814 + rounder - rounder;
    double rest = x - turns * pieces[0][0], correction = turns * pieces[0][1];
    for (int piece = 1; piece <= 2 && !one_serves; piece++) {
        if ((word >> 20) - (samerun_high_(rest - correction) >> 20) <= (piece == 1 ? 16 : 49)) break;
        const double before = rest, taken = turns * pieces[piece][0];
        rest = before - taken;
        correction = turns * pieces[piece][1] - (before - rest - taken);
    }
    const double head = rest - correction;
    const samerun_angle_ angle = {(int)turns, head, rest - head - correction};
    return angle;
}

static inline double samerun_small_sin_(double x, double tail, bool has_tail) {
    SAMERUN_APART_
    const double z = x * x, cube = z * x, first = -0.16666666666666632;
    const double r = 0.00833333333332249 + z * (-0.0001984126982985795 + z * 2.7557313707070068e-6) + z * (z * z) * (-2.5050760253406863e-8 + z * 1.58969099521155e-10);
    return has_tail ? x - (z * (0.5 * tail - cube * r) - tail - cube * first) : x + cube * (first + z * r);
}

static inline double samerun_small_cos_(double x, double tail) {
    SAMERUN_APART_
    static const double low[] = {0.0416666666666666, -0.001388888888887411, 2.480158728947673e-5};
    static const double high[] = {-2.7557314351390663e-7, 2.087572321298175e-9, -1.1359647557788195e-11};
    const double z = x * x, r = z * SAMERUN_SERIES_(z, low) + z * z * (z * z) * SAMERUN_SERIES_(z, high), rough = 1 - 0.5 * z;
    return rough + (1 - rough - 0.5 * z + (z * r - x * tail));
}

static inline double samerun_reduced_sin_(samerun_angle_ angle, int more_turns) {
    const unsigned turns = (unsigned)(angle.turns + more_turns);
    const double value = turns & 1 ? samerun_small_cos_(angle.head, angle.tail) : samerun_small_sin_(angle.head, angle.tail, true);
    return turns & 2 ? -value : value;
}

static inline double samerun_reduced_tan_(samerun_angle_ angle) {
    SAMERUN_APART_
    static const double odd[] = {0.13333333333320124, 0.021869488294859542, 0.0035920791075913124, 0.0005880412408202641, 7.817944429395571e-5, -1.8558637485527546e-5};
    static const double even[] = {0.05396825397622605, 0.0088632398235993, 0.0014562094543252903, 0.0002464631348184699, 7.140724913826082e-5, 2.590730518636337e-5};
    const bool is_odd = angle.turns % 2 != 0, is_mirrored = samerun_high_(angle.head) >= 0x3fe59428;
    const double sign = angle.head < 0 ? -1 : 1, unit = is_odd ? -1 : 1;
    const double x = is_mirrored ? SAMERUN_PI_ / 4 - sign * angle.head + (3.061616997868383e-17 - sign * angle.tail) : angle.head;
    const double y = is_mirrored ? 0 : angle.tail, z = x * x, cube = z * x;
    const double series = SAMERUN_SERIES_(z * z, odd) + z * SAMERUN_SERIES_(z * z, even);
    const double r = y + z * (cube * series + y) + cube * 0.3333333333333341, tangent = x + r;
    if (is_mirrored) return sign * (unit - 2 * (x + (r - (tangent * tangent) / (tangent + unit))));
    if (!is_odd) return tangent;
    const double head = samerun_short_(tangent), inverse = -1 / tangent, rough = samerun_short_(inverse);
    return rough + inverse * (1 + rough * head + rough * (r - (head - x)));
}

static inline double samerun_sin(double x) {
    const int32_t word = samerun_high_(x);
    if (word <= 0x3fe921fb) return word < 0x3e500000 ? x : samerun_small_sin_(x, 0, false);
    return word < 0x7ff00000 ? samerun_reduced_sin_(samerun_reduce_(x), 0) : SAMERUN_NAN_;
}

static inline double samerun_cos(double x) {
    const int32_t word = samerun_high_(x);
    if (word <= 0x3fe921fb) return word < 0x3e46a09e ? 1 : samerun_small_cos_(x, 0);
    return word < 0x7ff00000 ? samerun_reduced_sin_(samerun_reduce_(x), 1) : SAMERUN_NAN_;
}

static inline double samerun_tan(double x) {
    const int32_t word = samerun_high_(x);
    const samerun_angle_ small = {0, x, 0};
    if (word <= 0x3fe921fb) return word < 0x3e400000 ? x : samerun_reduced_tan_(small);
    return word < 0x7ff00000 ? samerun_reduced_tan_(samerun_reduce_(x)) : SAMERUN_NAN_;
}

/* x - atan(x), for a small x. */
static inline double samerun_shortfall_(double x) {
    SAMERUN_APART_
    static const double even[] = {0.3333333333333293, 0.14285714272503466, 0.09090887133436507, 0.06661073137387531, 0.049768779946159324, 0.016285820115365782};
    static const double odd[] = {-0.19999999999876483, -0.11111110405462356, -0.0769187620504483, -0.058335701337905735, -0.036531572744216916};
    const double z = x * x, w = z * z;
    return x * (z * SAMERUN_SERIES_(w, even) + w * SAMERUN_SERIES_(w, odd));
}

static inline double samerun_atan_from_(double head, double tail, double x) { return head - (samerun_shortfall_(x) - tail - x); }

/* For an x that is not negative. */
static inline double samerun_atan_(double x) {
    SAMERUN_APART_
    if (samerun_high_(x) < 0x3e400000) return x;
    if (x < 0.4375) return x - samerun_shortfall_(x);
    if (x < 0.6875) return samerun_atan_from_(0.4636476090008061, 2.2698777452961687e-17, (2 * x - 1) / (2 + x));
    if (x < 1.1875) return samerun_atan_from_(SAMERUN_PI_ / 4, 3.061616997868383e-17, (x - 1) / (x + 1));
    if (x < 2.4375) return samerun_atan_from_(0.982793723247329, 1.3903311031230998e-17, (x - 1.5) / (1 + 1.5 * x));
    return samerun_atan_from_(SAMERUN_PI_ / 2, 6.123233995736766e-17, -1 / x);
}

static inline double samerun_upper_angle_(double y, double x) {
    const bool is_leftward = samerun_is_negative_(x);
    const int32_t steepness = samerun_high_(y) - samerun_high_(x);
    if (samerun_abs_(x) == SAMERUN_INFINITY_ && y == SAMERUN_INFINITY_) return (is_leftward ? 3 : 1) * SAMERUN_PI_ / 4;
    if (y == 0 || samerun_abs_(x) == SAMERUN_INFINITY_) return is_leftward ? SAMERUN_PI_ : 0;
    if (x == 0 || y == SAMERUN_INFINITY_ || steepness > 64 << 20) return SAMERUN_PI_ / 2;
    if (!is_leftward) return samerun_atan_(y / x);
    return SAMERUN_PI_ - ((-steepness > 64 << 20 ? 0 : samerun_atan_(y / -x)) - 1.2246467991473532e-16);
}

static inline double samerun_atan2(double y, double x) {
    if (x != x || y != y) return SAMERUN_NAN_;
    const double angle = samerun_upper_angle_(samerun_abs_(y), x);
    return samerun_is_negative_(y) ? -angle : angle;
}

#define SAMERUN_LN2_HEAD_ 0.6931471803691238
#define SAMERUN_LN2_TAIL_ 1.9082149292705877e-10
#define SAMERUN_LOG2E_ 1.4426950408889634

static inline double samerun_exp_series_(double r) {
    SAMERUN_APART_
    static const double terms[] = {0.16666666666666602, -0.0027777777777015593, 6.613756321437934e-5, -1.6533902205465252e-6, 4.1381367970572385e-8};
    return r - r * r * SAMERUN_SERIES_(r * r, terms);
}

static inline double samerun_exp(double x) {
    SAMERUN_APART_
    const int32_t word = samerun_high_(x);
    if (x > 709.782712893384) return SAMERUN_INFINITY_;
    if (x < -745.1332191019411) return 0;
    if (word >= 0x7ff00000) return SAMERUN_NAN_;
    if (word <= 0x3e300000) return 1 + x;
    const int doublings = word >= 0x3ff0a2b2 ? (int)(SAMERUN_LOG2E_ * x + 0.5 * samerun_sign_(x)) : word > 0x3fd62e42 ? samerun_sign_(x) : 0;
    const double head = x - doublings * SAMERUN_LN2_HEAD_, tail = doublings * SAMERUN_LN2_TAIL_, r = head - tail, c = samerun_exp_series_(r);
    return samerun_scale_(1 + ((r * c) / (2 - c) - tail + head), doublings);
}

/* Gives a mantissa from 1 to below 2, for a positive and finite x. */
static inline double samerun_decompose_(double x, int *exponent) {
    const int boost = samerun_high_(x) < 0x100000 ? 54 : 0;
    const double normal = x * samerun_two_to_(boost);
    *exponent = (samerun_high_(normal) >> 20) - 1023 - boost;
    return samerun_with_high_(normal, (samerun_high_(normal) & 0xfffff) | 0x3ff00000);
}

static inline double samerun_log(double x) {
    SAMERUN_APART_
    static const double odd[] = {0.6666666666666735, 0.2857142874366239, 0.1818357216161805, 0.14798198605116586};
    static const double even[] = {0.3999999999940942, 0.22222198432149784, 0.15313837699209373};
    if (x == 0) return -SAMERUN_INFINITY_;
    if (!(x > 0)) return SAMERUN_NAN_;
    if (x == SAMERUN_INFINITY_) return x;
    int k;
    double mantissa = samerun_decompose_(x, &k);
    if (samerun_high_(mantissa) >= 0x3ff6a09e) mantissa /= 2, k++;
    const double f = mantissa - 1, half_square = 0.5 * f * f, s = f / (2 + f), z = s * s, w = z * z;
    const double r = z * SAMERUN_SERIES_(w, odd) + w * SAMERUN_SERIES_(w, even);
    return s * (half_square + r) + k * SAMERUN_LN2_TAIL_ - half_square + f + k * SAMERUN_LN2_HEAD_;
}

static inline samerun_split_ samerun_log2_near_one_(double x) {
    SAMERUN_APART_
    const double t = x - 1, u = 1.4426950216293335 * t;
    const double v = t * 1.9259629911266175e-8 - t * t * (0.5 - t * (1.0 / 3 - t * 0.25)) * SAMERUN_LOG2E_, head = samerun_short_(u + v);
    const samerun_split_ own = {head, v - (head - u)};
    return own;
}

static inline samerun_split_ samerun_log2_(double x) {
    SAMERUN_APART_
    static const double terms[] = {0.5999999999999946, 0.4285714285785502, 0.33333332981837743, 0.272728123808534, 0.23066074577556175, 0.20697501780033842};
    int exponent;
    double m = samerun_decompose_(x, &exponent);
    if (samerun_high_(m) >= 0x3ffbb67a) m /= 2, exponent++;
    /* The series is in (m - centre) / (m + centre), about a centre of 1 or 1.5. */
    const int32_t word = samerun_high_(m);
    const bool is_upper = word > 0x3ff3988e;
    const double centre = is_upper ? 1.5 : 1, inverse = 1 / (m + centre), s = (m - centre) * inverse, s_head = samerun_short_(s);
    const double sum_head = samerun_with_high_(0, ((word >> 1) | 0x20000000) + (is_upper ? 0xc0000 : 0x80000));
    const double s_tail = inverse * (m - centre - s_head * sum_head - s_head * (m - (sum_head - centre)));
    const double z = s * s, r = z * z * SAMERUN_SERIES_(z, terms) + s_tail * (s_head + s);
    const double series_head = samerun_short_(3 + s_head * s_head + r), series_tail = r - (series_head - 3 - s_head * s_head);
    const double u = s_head * series_head, v = s_tail * series_head + series_tail * s, product = samerun_short_(u + v);
    const double centre_head = is_upper ? 0.5849624872207642 : 0, centre_tail = is_upper ? 1.350039202129749e-8 : 0;
    const double high = 0.9617967009544373 * product;
    const double low = -7.028461650952758e-9 * product + (v - (product - u)) * 0.9617966939259756 + centre_tail;
    const double head = samerun_short_(high + low + centre_head + exponent);
    const samerun_split_ own = {head, low - (head - exponent - centre_head - high)};
    return own;
}

static inline double samerun_exp2_(double head, double tail) {
    SAMERUN_APART_
    const double sum = tail + head;
    if (sum > 1024 || (sum == 1024 && tail + 8.008566259537294e-17 > sum - head)) return SAMERUN_INFINITY_;
    if (sum < -1075 || (sum == -1075 && tail <= sum - head)) return 0;
    const int whole = samerun_high_(sum) > 0x3fe00000 ? samerun_sign_(sum) * (int)(samerun_abs_(sum) + 0.5) : 0;
    const double rest = head - whole, t = samerun_short_(tail + rest), u = t * 0.6931471824645996;
    const double v = (tail - (t - rest)) * 0.6931471805599453 + t * -1.904654299957768e-9;
    const double z = u + v, w = v - (z - u), c = samerun_exp_series_(z);
    return samerun_scale_(1 - ((z * c) / (c - 2) - (w + z * w) - z), whole);
}

static inline double samerun_unsigned_pow_(double x, double y) {
    SAMERUN_APART_
    const bool is_huge = samerun_high_(y) > 0x41e00000, is_near_one = samerun_high_(x) == 0x3fefffff || samerun_high_(x) == 0x3ff00000;
    if (x == 1) return 1;
    if (x == 0 || x == SAMERUN_INFINITY_ || samerun_high_(y) > 0x43f00000 || (is_huge && !is_near_one)) return (x > 1) == (y > 0) ? SAMERUN_INFINITY_ : 0;
    if (y == 0.5) return __builtin_sqrt(x);
    const samerun_split_ logarithm = is_huge ? samerun_log2_near_one_(x) : samerun_log2_(x);
    const double y_head = samerun_short_(y);
    return samerun_exp2_(y_head * logarithm.head, (y - y_head) * logarithm.head + y * logarithm.tail);
}

static inline double samerun_pow(double x, double y) {
    if (y == 0 || x == 1) return 1;
    if (x != x || y != y) return SAMERUN_NAN_;
    if (y == 1 || y == -1 || y == 2) return y == 1 ? x : y == 2 ? x * x : 1 / x;
    const bool is_whole = samerun_truncate_(y) == y;
    if (x < 0 && x != -SAMERUN_INFINITY_ && !is_whole) return SAMERUN_NAN_;
    const double size = samerun_unsigned_pow_(samerun_abs_(x), y);
    return samerun_is_negative_(x) && is_whole && samerun_truncate_(y / 2) != y / 2 ? -size : size;
}

/* What rounding drops from x * x, by Dekker's splitting. */
static inline double samerun_square_error_(double x) {
    SAMERUN_APART_
    const double spread = x * 134217729, head = x - spread + spread, tail = x - head;
    return head * head - x * x + 2 * head * tail + tail * tail;
}

static inline double samerun_hypot(double a, double b) {
    SAMERUN_APART_
    a = samerun_abs_(a), b = samerun_abs_(b);
    if (a == SAMERUN_INFINITY_ || b == SAMERUN_INFINITY_) return SAMERUN_INFINITY_;
    if (a != a || b != b) return SAMERUN_NAN_;
    const double longer = a > b ? a : b, shorter = a > b ? b : a;
    const int long_exponent = (samerun_high_(longer) >> 20) - 1023, short_exponent = (samerun_high_(shorter) >> 20) - 1023;
    if (shorter == 0 || long_exponent - short_exponent > 64) return longer + shorter;
    const double unit = long_exponent > 510 ? samerun_two_to_(700) : short_exponent < -450 ? samerun_two_to_(-700) : 1;
    const double x = longer / unit, y = shorter / unit;
    return unit * __builtin_sqrt(samerun_square_error_(y) + samerun_square_error_(x) + y * y + x * x);
}

static inline float samerun_sinf(float x) { return (float)samerun_sin(x); }
static inline float samerun_cosf(float x) { return (float)samerun_cos(x); }
static inline float samerun_tanf(float x) { return (float)samerun_tan(x); }
static inline float samerun_expf(float x) { return (float)samerun_exp(x); }
static inline float samerun_logf(float x) { return (float)samerun_log(x); }
static inline float samerun_atan2f(float y, float x) { return (float)samerun_atan2(y, x); }
static inline float samerun_powf(float x, float y) { return (float)samerun_pow(x, y); }
static inline float samerun_hypotf(float x, float y) { return (float)samerun_hypot(x, y); }

#ifndef __clang__
#pragma GCC pop_options
#endif

#endif
