/* What the five games share: a generator, and a checksum of the bytes of `world`. */
#include <samerun.h>

static uint32_t generator;

static inline uint32_t roll(void) {
    generator = generator * 1664525u + 1013904223u;
    return generator >> 16;
}

static inline uint64_t checksum_of(const void *bytes, size_t length) {
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < length; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 16777619u;
    return hash;
}

#define EXPORT_GAME(world)                                                       \
    static uint64_t checksum(void) { return checksum_of(&world, sizeof world); } \
    SAMERUN_EXPORT({.name = "g", .init = init, .step = step, .state = state, .checksum = checksum})
