/* Decides where each block goes. A small block goes in mm.c's heap. A large block gets its own
 * pages, unless the heap has free space for it, or the system or --limit does not allow more pages.
 * Call these with the lock held. */
#ifndef MMRUN_POOL_H
#define MMRUN_POOL_H

#include "arena.h"
#include "large.h"

/* Each mode defines these six functions for access to the heap. The first two set ENOMEM when they
 * fail. heap_prepare_growth is called before the heap is mapped up to `size` bytes, and returns
 * false to prevent that. heap_allocate_without_growth returns NULL if there is no room, or if the
 * mode does not support it. */
void *heap_allocate(size_t size, size_t alignment);
void *heap_resize(void *ptr, size_t size);
void heap_free(void *ptr);
size_t heap_used_bytes(void);
bool heap_prepare_growth(size_t size);
void *heap_allocate_without_growth(size_t size, size_t alignment);

/* Below this size, memset is cheaper than a system call that zeroes the pages. */
enum { MEMSET_LIMIT = 32 << 10 };

/* These two return NULL with ENOMEM on failure. `alignment` is 0 or a power of two. */
void *pool_allocate(size_t size, size_t alignment, bool zeroed);

/* `size` must not be 0. The first `kept` bytes of the block are preserved, if they fit. */
void *pool_resize(void *ptr, size_t kept, size_t size);

/* Returns the pages inside free blocks to the system. The result is whether there were any. */
bool pool_trim(void);

static inline void pool_free(void *ptr)
{
    if (arena_has(ptr))
        heap_free(ptr);
    else
        large_free(ptr);
}

#endif
