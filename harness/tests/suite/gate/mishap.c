// Preloaded into samerun, this strikes at the MISHAP_AT-th change under a folder called `corpus`:
// with SIGKILL if MISHAP is "kill", and otherwise with a disk that is full from then on. A write
// that is struck gets half way.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static atomic_int changes;

static bool is_struck(const char *path) {
    return strstr(path, "/corpus") && ++changes >= atoi(getenv("MISHAP_AT"));
}

static bool is_open_file_struck(int file) {
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && is_struck(path);
}

static int strike(void) {
    if (strcmp(getenv("MISHAP"), "kill") == 0) raise(SIGKILL);
    errno = ENOSPC;
    return -1;
}

ssize_t write(int file, const void *bytes, size_t length) {
    if (!is_open_file_struck(file)) return REAL(write)(file, bytes, length);
    REAL(write)(file, bytes, length / 2);
    return strike();
}

int fsync(int file) { return is_open_file_struck(file) ? strike() : REAL(fsync)(file); }

int mkdir(const char *path, mode_t mode) {
    return access(path, F_OK) != 0 && is_struck(path) ? strike() : REAL(mkdir)(path, mode);
}

int rename(const char *from, const char *to) { return is_struck(to) ? strike() : REAL(rename)(from, to); }
