/* The allocators that the driver can time: mm.c, libc's, and any in a shared library. */
#ifndef DRIVER_ALLOCATORS_H
#define DRIVER_ALLOCATORS_H

#include <stddef.h>

enum { MM, LIBC, FIRST_PEER, MAX_PEERS = 8, MAX_ALLOCATORS = FIRST_PEER + MAX_PEERS };

typedef struct {
    const char *name;
    void *(*allocate)(size_t size);
    void (*release)(void *ptr);
    void *(*resize)(void *ptr, size_t size);
    const char *library; /* what a peer was loaded from */
} allocator_t;

typedef struct {
    allocator_t all[MAX_ALLOCATORS]; /* by MM, LIBC, then the peers */
    size_t count;
} allocators_t;

/* Returns mm.c, libc and the libraries' allocators, or ends the driver if one cannot be loaded.
 * It may start the driver afresh with `argv`, so call it before printing anything. */
allocators_t allocators_load(const char *const *libraries, size_t count, char **argv);

#endif
