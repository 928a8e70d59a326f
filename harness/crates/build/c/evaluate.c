/* Says what another platform's maths library gives. Each line of the file that is named has a function
 * and two arguments, and each line of the output has a result. Numbers are the bits of doubles, in hex. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "functions.h"

typedef union { double value; uint64_t bits; } Number;

static double evaluate(const char *wanted, double a, double b) {
#define UNARY(name)                              \
    if (!strcmp(wanted, #name)) return name(a); \
    if (!strcmp(wanted, #name "f")) return name##f((float)a);
#define BINARY(name)                                \
    if (!strcmp(wanted, #name)) return name(a, b); \
    if (!strcmp(wanted, #name "f")) return name##f((float)a, (float)b);
    EACH_FUNCTION(UNARY, BINARY)
    return NAN;
}

int main(int count, char **arguments) {
    FILE *calls = count > 1 ? fopen(arguments[1], "r") : NULL;
    char name[17];
    Number a, b;
    while (calls && fscanf(calls, "%16s %" SCNx64 " %" SCNx64, name, &a.bits, &b.bits) == 3) {
        Number result = {evaluate(name, a.value, b.value)};
        printf("%" PRIx64 "\n", result.bits);
    }
    return !calls;
}
