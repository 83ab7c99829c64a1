/* Loads the allocators that the driver calls: the one under test, libc's, and the peers. A peer is
 * an allocator in a shared library that is named with --vs. */
#ifndef DRIVER_ALLOCATORS_H
#define DRIVER_ALLOCATORS_H

#include <stdbool.h>
#include <stddef.h>

#include "compat/mdriver_exports.h"
#include "driver/options.h"

enum { MM, LIBC, FIRST_PEER, MAX_ALLOCATORS = FIRST_PEER + MAX_PEERS };

typedef struct {
    void *(*allocate)(size_t size);
    void (*release)(void *ptr);
    void *(*resize)(void *ptr, size_t size);
    /* Only the allocator under test has these two, and its `resize` may be NULL. Both return true
     * for success. */
    bool (*init)(void);
    bool (*check)(void); /* NULL if there is no heap checker */
} allocator_t;

typedef struct {
    allocator_t all[MAX_ALLOCATORS]; /* indexed by MM, LIBC, then the peers */
    size_t count;
} allocators_t;

/* Returns libc's allocator and the peers, and leaves the MM entry empty. Exits if a peer cannot be
 * loaded. This may restart the driver with exec, so call it before printing anything. */
allocators_t allocators_load(const options_t *options);

/* Loads a library from compile_library. If `library` is NULL, returns the built-in allocator.
 * Returns NULL on failure, and dlerror gives the reason. */
const struct mdriver_exports *allocators_open(const char *library);

/* Loads the memlib in a library from compile_for_course. Returns NULL on failure. */
const struct mdriver_memlib *allocators_memlib(const char *library);

/* Like allocators_open, but exits on failure. The library is never unloaded, so call this in a
 * child process. */
allocator_t allocators_under_test(const char *library);

#endif
