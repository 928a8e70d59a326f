/* The C library's approximate functions. Each has a twin for float, with an `f` at the end. */
#define EACH_FUNCTION(UNARY, BINARY)                                                                  \
    UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh)      \
    UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) \
    UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(cbrt) UNARY(tgamma) UNARY(erf)                        \
    BINARY(atan2) BINARY(pow) BINARY(hypot)
