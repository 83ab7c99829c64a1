/* Large blocks, each in pages of its own. mm.c's heap can only grow, so this is how they go back to
 * the system when freed, and grow without a copy. Call these with the lock held. */
#ifndef MMRUN_LARGE_H
#define MMRUN_LARGE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    LARGE_SIZE = 128 << 10,   /* no smaller block is large: whole pages would waste over 3% */
    ALWAYS_LARGE = 512 << 10, /* every block of this size is */
};

/* The size from which a block is large, between those two. A program that has freed a block of some
 * size will likely go on making and freeing such. Those do better in the heap, where they share
 * free space with small blocks, so the threshold rises past them. */
extern size_t large_threshold;

/* How many there are, and the bytes of their pages. */
extern size_t large_count;
extern size_t large_bytes;

/* These two return NULL on failure. `alignment` is 0 or a power of two. */
void *large_allocate(size_t size, size_t alignment, bool zeroed);
void *large_resize(void *ptr, size_t size);

void large_free(void *ptr);

/* How many of its bytes may be used. */
size_t large_size(const void *ptr);

/* Whether the bytes before `ptr`, which must be readable, are a live large block's header. */
bool is_large_block(const void *ptr);

#endif
