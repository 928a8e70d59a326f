/* The orders that are left open: of ties in a sort, and of a folder's entries. */
#include "shim.h"

#include <dirent.h>
#include <stdlib.h>

/* sorts.hpp asks this before each of C++'s unstable sorts. */
EXPORTED bool samerun_reverses(const char *name) { return varies(SORT, name, 0, 0, 0); }

EXPORTED void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    FIND_REAL(qsort);
    if (count > 1 && samerun_reverses("qsort")) {
        for (char *low = items, *high = low + (count - 1) * size; low < high; low += size, high -= size) {
            for (size_t i = 0; i < size; i++) {
                char byte = low[i];
                low[i] = high[i], high[i] = byte;
            }
        }
    }
    real(items, count, size, compare);
}

/* A folder that has been read to its end, and is handed out from there. */
typedef struct Listing { DIR *folder; struct dirent64 *entries; size_t left; struct Listing *next; } Listing;
static PER_THREAD Listing *listings;

static Listing **listing_of(DIR *folder) {
    Listing **at = &listings;
    while (*at && (*at)->folder != folder) at = &(*at)->next;
    return at;
}

EXPORTED struct dirent64 *readdir64(DIR *folder) {
    FIND_REAL(readdir64);
    Listing **at = listing_of(folder);
    if (!*at) {
        if (!varies(DIRECTORY, "readdir", 0, 0, 0) || !(*at = calloc(1, sizeof **at))) return real(folder);
        Listing *own = *at;
        own->folder = folder;
        for (struct dirent64 *entry; (entry = real(folder)); own->left++) {
            if (!(own->entries = realloc(own->entries, (own->left + 1) * sizeof *entry))) abort();
            memcpy(own->entries + own->left, entry, entry->d_reclen < sizeof *entry ? entry->d_reclen : sizeof *entry);
        }
    }
    return (*at)->left ? (*at)->entries + --(*at)->left : NULL;
}

#ifdef __LP64__
EXPORTED struct dirent *readdir(DIR *folder) { return (struct dirent *)readdir64(folder); }
#endif

static void forget(DIR *folder) {
    Listing **at = listing_of(folder), *own = *at;
    if (!own) return;
    *at = own->next;
    free(own->entries);
    free(own);
}

EXPORTED void rewinddir(DIR *folder) {
    FIND_REAL(rewinddir);
    forget(folder);
    real(folder);
}

EXPORTED int closedir(DIR *folder) {
    FIND_REAL(closedir);
    forget(folder);
    return real(folder);
}
