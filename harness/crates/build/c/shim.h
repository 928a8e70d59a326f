/* The shim is loaded into a native worker ahead of the C library. While a call into the game lasts, it
 * changes what some of the library's functions give, and records the calls. It is for Linux with glibc.
 *
 * `Interposition` in the runtime crate writes the settings, and `Trace` reads the records. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

/* Declares `real`, the function that one of the shim's stands in for. */
#define FIND_REAL(name)               \
    static __typeof__(name) *real;    \
    if (!real) real = (__typeof__(name) *)dlsym(RTLD_NEXT, #name)

/* As `Source` has them, and then the steps of a traced build. */
enum { MATHS, FUSED, SORT, CLOCK, RANDOM, ZONE, LOCALE, DIRECTORY, THREADS, HEAP, NAN_SIGN, BLOCK = 16, STORE, COMPARISON };

typedef struct { uint64_t name[2], a, b, result; } Answer;

typedef struct {
    uint64_t varied, recorded; /* a bit for each source or step */
    uint64_t first_recorded_tick, holds_still, seed, threads;
    int64_t start_ms, shift_ms, tick_us;
    uint64_t has_sites, site_count, answer_count;
} Settings;

extern Settings settings;
extern const Answer *answers;
extern uint32_t tick;

/* Whether the game is the caller, and not the worker or the shim. */
bool is_game(void);
/* Whether the call that is in progress is one of those to change. */
bool is_chosen(void);
/* Records a call, and says whether its result is to be changed. */
bool varies(int source, const char *name, double a, double b, double result);
/* Reads the value of the last traced store, before its memory can go. */
void settle_store(void);

static inline uint64_t mix(uint64_t word) {
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9u;
    word = (word ^ word >> 27) * 0x94d049bb133111ebu;
    return word ^ word >> 31;
}

static inline uint64_t bits_of(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}
