/* Where a block lies. A small one lies in mm.c's heap. A large one has pages of its own, unless
 * the heap has free space for it, or the system or --limit refuses those. Call these with the lock
 * held. */
#ifndef MMRUN_POOL_H
#define MMRUN_POOL_H

#include "arena.h"
#include "large.h"

/* The mode defines these six: how it uses the heap. The first two set ENOMEM when they fail. */
void *heap_allocate(size_t size, size_t alignment);
void *heap_resize(void *ptr, size_t size);
void heap_free(void *ptr);
size_t heap_used_bytes(void);
bool heap_will_grow(size_t size);                                  /* false forbids it */
void *heap_allocate_without_growth(size_t size, size_t alignment); /* or NULL, if it cannot tell */

/* Below this size, zeroing a block costs less than the system call that would avoid it. */
enum { CLEAR_BY_HAND = 32 << 10 };

/* These two return NULL with ENOMEM on failure. `alignment` is 0 or a power of two. */
void *pool_allocate(size_t size, size_t alignment, bool zeroed);

/* `size` is not 0, and `kept` bytes of the block must be kept, if they fit. */
void *pool_resize(void *ptr, size_t kept, size_t size);

/* Gives the system the pages that lie inside free blocks. Returns whether there were any. */
bool pool_trim(void);

static inline void pool_free(void *ptr)
{
    if (arena_has(ptr))
        heap_free(ptr);
    else
        large_free(ptr);
}

#endif
