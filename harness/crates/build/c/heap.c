/* A heap that hands out addresses in no order, with patterns in fresh and in freed memory. Every block
 * is the C library's own, so either side may free what the other allocated. */
#include "shim.h"

#include <malloc.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void __libc_free(void *);

enum { GRAIN = 16, LARGEST_POOLED = 4096, POOL = 8, QUARANTINE = 512, LARGEST_FILLED = 1 << 20 };

static void *pools[LARGEST_POOLED / GRAIN + 1][POOL], *quarantine[QUARANTINE];
static uint64_t turn;

static uint64_t next_turn(void) { return __atomic_add_fetch(&turn, 1, __ATOMIC_RELAXED); }

static void fill(void *block, size_t size, int pattern) {
    if (block) memset(block, pattern ^ (settings.seed & 1 ? 0xff : 0), size < LARGEST_FILLED ? size : LARGEST_FILLED);
}

static void *scattered(size_t size) {
    if (size > LARGEST_POOLED) return __libc_malloc(size);
    size_t grains = (size + GRAIN - 1) / GRAIN;
    void **pool = pools[grains];
    for (int i = 0; i < POOL; i++) {
        if (!__atomic_load_n(pool + i, __ATOMIC_RELAXED)) __libc_free(__atomic_exchange_n(pool + i, __libc_malloc(grains * GRAIN), __ATOMIC_ACQ_REL));
    }
    void *block = __atomic_exchange_n(pool + mix(settings.seed << 32 | next_turn()) % POOL, NULL, __ATOMIC_ACQ_REL);
    return block ? block : __libc_malloc(size);
}

EXPORTED void *malloc(size_t size) {
    if (!varies(HEAP, "malloc", (double)size, 0, 0)) return __libc_malloc(size);
    void *block = scattered(size);
    fill(block, size, 0xa5);
    return block;
}

EXPORTED void *calloc(size_t count, size_t each) {
    if (count > LARGEST_POOLED || each > LARGEST_POOLED || !varies(HEAP, "calloc", (double)(count * each), 0, 0)) return __libc_calloc(count, each);
    void *block = scattered(count * each);
    return block ? memset(block, 0, count * each) : NULL;
}

EXPORTED void free(void *block) {
    settle_store();
    if (block && varies(HEAP, "free", 0, 0, 0)) {
        size_t size = malloc_usable_size(block);
        fill(block, size, 0xdd);
        if (size <= LARGEST_POOLED) block = __atomic_exchange_n(quarantine + next_turn() % QUARANTINE, block, __ATOMIC_ACQ_REL);
    }
    __libc_free(block);
}

EXPORTED void *realloc(void *block, size_t size) {
    settle_store();
    size_t before = block ? malloc_usable_size(block) : 0;
    void *moved = __libc_realloc(block, size);
    if (moved && size > before && varies(HEAP, "realloc", (double)size, 0, 0)) fill((char *)moved + before, size - before, 0xa5);
    return moved;
}
