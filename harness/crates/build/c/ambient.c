/* The clock, randomness, the time zone, the locale and the number of processors. */
#include "shim.h"

#include <locale.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

/* Gives false where the real clock is to be read. Each read takes time, so that a busy wait ends. */
static bool read_clock(const char *name, bool is_wall, int64_t *microseconds) {
    static int64_t steady_us, uneven_us;
    bool is_varied = varies(CLOCK, name, 0, 0, 0);
    if (!is_varied && !(settings.holds_still && is_game())) return false;
    *microseconds = (is_wall ? settings.start_ms : 1000) * 1000 + tick * settings.tick_us + (steady_us += 16);
    if (is_varied) {
        uneven_us += 1000 + (int64_t)(mix(settings.seed + (uint64_t)steady_us) % 30000);
        *microseconds += uneven_us + (is_wall ? settings.shift_ms : llabs(settings.shift_ms) % 86400000) * 1000;
    }
    return true;
}

EXPORTED int clock_gettime(clockid_t clock, struct timespec *now) {
    FIND_REAL(clock_gettime);
    int64_t us;
    if (!read_clock("clock_gettime", clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE, &us)) return real(clock, now);
    *now = (struct timespec){us / 1000000, us % 1000000 * 1000};
    return 0;
}

EXPORTED int gettimeofday(struct timeval *restrict now, void *restrict zone) {
    FIND_REAL(gettimeofday);
    int64_t us;
    if (!read_clock("gettimeofday", true, &us)) return real(now, zone);
    *now = (struct timeval){us / 1000000, us % 1000000};
    return 0;
}

EXPORTED int timespec_get(struct timespec *now, int base) { return clock_gettime(CLOCK_REALTIME, now) == 0 ? base : 0; }

EXPORTED time_t time(time_t *now) {
    FIND_REAL(time);
    int64_t us;
    if (!read_clock("time", true, &us)) return real(now);
    if (now) *now = us / 1000000;
    return us / 1000000;
}

EXPORTED clock_t clock(void) {
    FIND_REAL(clock);
    int64_t us;
    return read_clock("clock", false, &us) ? us : real();
}

/* Gives false where the system is to be asked. */
static bool fill_randomly(const char *name, void *bytes, size_t length) {
    static uint64_t drawn;
    bool is_varied = varies(RANDOM, name, 0, 0, 0);
    if (!is_varied && !(settings.holds_still && is_game())) return false;
    for (size_t i = 0; i < length; i++) ((uint8_t *)bytes)[i] = (uint8_t)mix(mix(is_varied ? settings.seed + 1 : 0) + ++drawn);
    return true;
}

EXPORTED ssize_t getrandom(void *bytes, size_t length, unsigned flags) {
    FIND_REAL(getrandom);
    return fill_randomly("getrandom", bytes, length) ? (ssize_t)length : real(bytes, length, flags);
}

EXPORTED int getentropy(void *bytes, size_t length) {
    FIND_REAL(getentropy);
    return fill_randomly("getentropy", bytes, length) ? 0 : real(bytes, length);
}

/* Some libraries ask the kernel by number. No system call takes more than six arguments. */
EXPORTED long syscall(long number, ...) {
    FIND_REAL(syscall);
    long given[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++) given[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_getrandom && fill_randomly("getrandom", (void *)given[0], (size_t)given[1])) return given[1];
    return real(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}

/* std::random_device of libstdc++, which would ask the processor. */
EXPORTED unsigned _ZNSt13random_device9_M_getvalEv(void *device) {
    FIND_REAL(_ZNSt13random_device9_M_getvalEv);
    unsigned word = 0;
    if (fill_randomly("random_device", &word, sizeof word)) return word;
    return real ? real(device) : (getentropy(&word, sizeof word), word);
}

/* Each C library has a generator of its own behind these. */
#define GENERATOR(type, name)                                                                           \
    EXPORTED type name(void) {                                                                          \
        FIND_REAL(name);                                                                                \
        type drawn = real();                                                                            \
        return varies(RANDOM, #name, 0, 0, 0) ? (type)(mix(settings.seed + 1 + (uint64_t)drawn) >> 33) : drawn; \
    }
GENERATOR(int, rand) GENERATOR(long, random) GENERATOR(long, lrand48)

/* The worker has set the zone and the locale, so a call that is not chosen is given the usual ones. */
static bool is_spared(int source, const char *name) {
    return !varies(source, name, 0, 0, 0) && is_game() && settings.varied >> source & 1;
}

EXPORTED struct tm *localtime_r(const time_t *restrict when, struct tm *restrict parts) {
    FIND_REAL(localtime_r);
    return is_spared(ZONE, "localtime") ? gmtime_r(when, parts) : real(when, parts);
}

EXPORTED struct tm *localtime(const time_t *when) {
    static struct tm parts;
    return localtime_r(when, &parts);
}

EXPORTED time_t mktime(struct tm *parts) {
    FIND_REAL(mktime);
    return is_spared(ZONE, "mktime") ? timegm(parts) : real(parts);
}

EXPORTED char *setlocale(int category, const char *name) {
    FIND_REAL(setlocale);
    return real(category, name && !*name && is_spared(LOCALE, "setlocale") ? "C" : name);
}

EXPORTED int sched_getaffinity(pid_t process, size_t size, cpu_set_t *set) {
    FIND_REAL(sched_getaffinity);
    if (!varies(THREADS, "getaffinity", 0, 0, 0)) return real(process, size, set);
    CPU_ZERO_S(size, set);
    for (size_t cpu = 0; cpu < settings.threads; cpu++) CPU_SET_S(cpu, size, set);
    return 0;
}

EXPORTED int get_nprocs(void) {
    FIND_REAL(get_nprocs);
    return varies(THREADS, "get_nprocs", 0, 0, 0) ? (int)settings.threads : real();
}

EXPORTED long sysconf(int name) {
    FIND_REAL(sysconf);
    bool counts_processors = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
    return counts_processors && varies(THREADS, "sysconf", 0, 0, 0) ? (long)settings.threads : real(name);
}
