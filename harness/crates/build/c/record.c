/* The worker's way in, and the record of calls and steps. */
#include "shim.h"

#include <execinfo.h>
#include <link.h>
#include <time.h>

enum { MOST_WORDS = 1 << 22, MOST_FRAMES = 32, LONGEST_RECORD = 7 + MOST_FRAMES };

Settings settings;
const Answer *answers;
uint32_t tick;

static const uint64_t *sites;
static volatile bool is_in_game;
static bool is_playing, has_overflowed;
static PER_THREAD bool is_busy, is_main_thread;
/* The game's library, and the top of the stack that it runs on. */
static uintptr_t library_start, library_end, stack_top;
static uint64_t words[MOST_WORDS];
static size_t length;
/* A store is announced before it is made. */
static struct { uint64_t *record; const void *address; size_t size; const uintptr_t *frame; uintptr_t return_address; } pending;

static int find_library(struct dl_phdr_info *info, size_t size, void *path) {
    (void)size;
    if (strcmp(info->dlpi_name, path) != 0) return 0;
    library_start = info->dlpi_addr;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        uintptr_t end = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr + info->dlpi_phdr[i].p_memsz;
        if (end > library_end) library_end = end;
    }
    return 1;
}

static const char *library_path;

static bool is_in_library(uintptr_t address) {
    if (!library_end) dl_iterate_phdr(find_library, (void *)library_path);
    return address >= library_start && address < library_end;
}

/* Both arguments last as long as the process. */
EXPORTED void samerun_shim_start(const uint64_t *given, const char *library) {
    void *frame;
    memcpy(&settings, given, sizeof settings);
    sites = given + sizeof settings / sizeof *given;
    answers = (const Answer *)(sites + settings.site_count);
    library_path = library;
    is_main_thread = is_playing = true;
    /* Its first call loads a library. */
    if (settings.recorded || settings.has_sites) backtrace(&frame, 1);
    tzset();
}

EXPORTED void samerun_shim_enter(uint32_t entered_tick, bool plays) {
    tick = entered_tick;
    is_playing = plays;
    stack_top = (uintptr_t)__builtin_frame_address(0);
    is_in_game = true;
}

EXPORTED void samerun_shim_leave(void) {
    if (pending.record && pending.frame) pending.record[0] |= 1 << 17, pending.record = NULL;
    settle_store();
    is_in_game = false;
}

/* The last word says whether there was no room for more. */
EXPORTED const uint64_t *samerun_shim_records(size_t *count) {
    words[length] = has_overflowed;
    *count = length + 1;
    return words;
}

bool is_game(void) { return is_in_game && !is_busy; }

static bool is_recorded(int kind) {
    if (!(settings.recorded >> kind & 1) || !is_game() || !is_main_thread || tick < settings.first_recorded_tick) return false;
    has_overflowed |= length + LONGEST_RECORD >= MOST_WORDS;
    return !has_overflowed && (kind < BLOCK || is_playing);
}

static uint64_t header(int kind, size_t size, size_t depth) { return kind | size << 8 | depth << 24 | (uint64_t)tick << 32; }

/* The return addresses that are in the game's library, as offsets. Gives a hash of them. */
static uint64_t unwind(uint64_t *frames, size_t *depth) {
    void *addresses[2 * MOST_FRAMES];
    uint64_t hash = 0;
    is_busy = true;
    int count = backtrace(addresses, 2 * MOST_FRAMES);
    *depth = 0;
    for (int i = 0; i < count && *depth < MOST_FRAMES; i++) {
        if (!is_in_library((uintptr_t)addresses[i])) continue;
        frames[*depth] = (uintptr_t)addresses[i] - library_start;
        hash = mix(hash + frames[(*depth)++]);
    }
    is_busy = false;
    return hash;
}

bool is_chosen(void) {
    if (!settings.has_sites) return true;
    uint64_t frames[MOST_FRAMES];
    size_t depth;
    uint64_t site = settings.site_count ? unwind(frames, &depth) : 0;
    for (size_t i = 0; i < settings.site_count; i++)
        if (sites[i] == site) return true;
    return false;
}

bool varies(int source, const char *name, double a, double b, double result) {
    if (is_recorded(source)) {
        uint64_t *record = words + length;
        size_t depth;
        record[6] = unwind(record + 7, &depth);
        record[0] = header(source, 0, depth);
        record[1] = bits_of(a), record[2] = bits_of(b), record[3] = bits_of(result);
        record[4] = record[5] = 0;
        memcpy(record + 4, name, strnlen(name, 16));
        length += 7 + depth;
    }
    return settings.varied >> source & 1 && is_game() && is_chosen();
}

static void read_store(const uintptr_t *current) {
    if (!pending.record) return;
    bool is_gone = pending.frame && (pending.frame < current || pending.frame[1] != pending.return_address);
    if (is_gone) pending.record[0] |= 1 << 17;
    else memcpy(pending.record + 1, pending.address, pending.size);
    pending.record = NULL;
}

void settle_store(void) {
    if (is_main_thread && pending.record && !pending.frame) read_store(NULL);
}

/* Steps are many, and a traced build keeps its frame pointers, so these are followed by hand. */
static void step(const uintptr_t *frame, int kind, size_t size, uint64_t a, uint64_t b, const void *address) {
    if (!is_main_thread) return;
    const uintptr_t *caller = (const uintptr_t *)frame[0];
    read_store(caller);
    if (!is_recorded(kind)) return;
    uint64_t *record = words + length;
    size_t depth = 0;
    for (const uintptr_t *at = frame; depth < MOST_FRAMES && is_in_library(at[1]);) {
        record[3 + depth++] = at[1] - library_start;
        if (at[0] <= (uintptr_t)at || at[0] > stack_top || at[0] % sizeof at) break;
        at = (const uintptr_t *)at[0];
    }
    bool is_local = (uintptr_t)address > (uintptr_t)frame && (uintptr_t)address < stack_top;
    record[0] = header(kind, size, depth) | (uint64_t)is_local << 16;
    record[1] = a, record[2] = b;
    length += 3 + depth;
    if (address) {
        bool has_frame = is_local && caller > frame && (uintptr_t)caller < stack_top;
        pending = (__typeof__(pending)){record, address, size, has_frame ? caller : NULL, has_frame ? caller[1] : 0};
    }
}

#define STEP(...) step(__builtin_frame_address(0), __VA_ARGS__)
#define IGNORED(name) EXPORTED void name(void) {}

/* What LLVM's and GCC's coverage instrumentation calls. */
EXPORTED void __sanitizer_cov_trace_pc(void) { STEP(BLOCK, 0, 0, 0, NULL); }
EXPORTED void __sanitizer_cov_trace_cmp8(uint64_t a, uint64_t b) { STEP(COMPARISON, 8, a, b, NULL); }
IGNORED(__sanitizer_cov_trace_cmp1) IGNORED(__sanitizer_cov_trace_cmp2) IGNORED(__sanitizer_cov_trace_cmp4)
IGNORED(__sanitizer_cov_trace_cmpf) IGNORED(__sanitizer_cov_trace_cmpd) IGNORED(__sanitizer_cov_trace_switch)
IGNORED(__sanitizer_cov_store16)

/* A function's last store to its own frame must be read before it returns. */
EXPORTED void __cyg_profile_func_exit(void) {
    if (is_main_thread) read_store(*(const uintptr_t **)__builtin_frame_address(0));
}

/* GCC announces stores only for its thread sanitizer. */
#define OF_SIZE(size)                                                                         \
    EXPORTED void __sanitizer_cov_store##size(void *at) { STEP(STORE, size, 0, 0, at); }      \
    EXPORTED void __tsan_write##size(void *at) { STEP(STORE, size, 0, 0, at); }               \
    EXPORTED void __tsan_read##size(void) { settle_store(); }                                 \
    IGNORED(__sanitizer_cov_trace_const_cmp##size)
OF_SIZE(1) OF_SIZE(2) OF_SIZE(4) OF_SIZE(8)
IGNORED(__tsan_init) IGNORED(__tsan_func_entry) IGNORED(__tsan_func_exit) IGNORED(__tsan_vptr_update)
IGNORED(__tsan_read16) IGNORED(__tsan_write16) IGNORED(__tsan_read_range) IGNORED(__tsan_write_range)

#define ATOMIC_UPDATE(bits, name) \
    EXPORTED uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *at, uint##bits##_t value) { return __atomic_##name(at, value, __ATOMIC_SEQ_CST); }
#define ATOMIC_SWAP(bits, name) \
    EXPORTED int __tsan_atomic##bits##_##name(uint##bits##_t *at, uint##bits##_t *old, uint##bits##_t value) { return __atomic_compare_exchange_n(at, old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); }
#define ATOMICS(bits)                                                                                                           \
    EXPORTED uint##bits##_t __tsan_atomic##bits##_load(uint##bits##_t *at) { return __atomic_load_n(at, __ATOMIC_SEQ_CST); }    \
    EXPORTED void __tsan_atomic##bits##_store(uint##bits##_t *at, uint##bits##_t value) { __atomic_store_n(at, value, __ATOMIC_SEQ_CST); } \
    EXPORTED uint##bits##_t __tsan_atomic##bits##_exchange(uint##bits##_t *at, uint##bits##_t value) { return __atomic_exchange_n(at, value, __ATOMIC_SEQ_CST); } \
    ATOMIC_UPDATE(bits, fetch_add) ATOMIC_UPDATE(bits, fetch_sub) ATOMIC_UPDATE(bits, fetch_and) ATOMIC_UPDATE(bits, fetch_or) \
    ATOMIC_UPDATE(bits, fetch_xor) ATOMIC_SWAP(bits, compare_exchange_strong) ATOMIC_SWAP(bits, compare_exchange_weak)
ATOMICS(8) ATOMICS(16) ATOMICS(32) ATOMICS(64)
EXPORTED void __tsan_atomic_thread_fence(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
