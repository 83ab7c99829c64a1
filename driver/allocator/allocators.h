/* The allocators that the driver can call: the one under test, libc's, and any in a shared library.
 */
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
    /* The one under test may lack `resize`, and it alone has these. Both give true for success. */
    bool (*init)(void);
    bool (*check)(void); /* or NULL */
} allocator_t;

typedef struct {
    allocator_t all[MAX_ALLOCATORS]; /* by MM, LIBC, then the peers */
    size_t count;
} allocators_t;

/* Returns libc's and the peers' allocators, or ends the driver if one cannot be loaded. MM is left
 * empty. It may start the driver afresh, so call it before printing anything. */
allocators_t allocators_load(const options_t *options);

/* Loads a library that compile_library made, or for NULL takes the allocator that is linked in.
 * Returns NULL if it cannot, and dlerror says why. */
const struct mdriver_exports *allocators_open(const char *library);

/* The memlib in a library that compile_for_course made, or NULL if that cannot be loaded. */
const struct mdriver_memlib *allocators_memlib(const char *library);

/* As allocators_open, but gives an allocator or the driver ends. It stays loaded, so do this in a
 * child. */
allocator_t allocators_under_test(const char *library);

#endif
