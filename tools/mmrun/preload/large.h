/* Large blocks, each in its own pages. mm.c's heap can only grow. Separate pages can be returned to
 * the system when the block is freed, and can grow without a copy. Call these with the lock
 * held. */
#ifndef MMRUN_LARGE_H
#define MMRUN_LARGE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    /* The smallest large block. Below this size, rounding to pages can waste over 3%. */
    LARGE_SIZE = 128 << 10,
    ALWAYS_LARGE = 512 << 10, /* the highest value of large_threshold */
};

/* Requests of at least this size are large. It is between LARGE_SIZE and ALWAYS_LARGE. A program
 * that frees a block will probably allocate and free more blocks of that size. Such blocks use less
 * memory in the heap, where they share free space with small blocks. So freeing a large block
 * raises the threshold above its size. */
extern size_t large_threshold;

/* The number of large blocks, and the total bytes of their pages. */
extern size_t large_count;
extern size_t large_bytes;

/* These two return NULL on failure. `alignment` is 0 or a power of two. */
void *large_allocate(size_t size, size_t alignment, bool zeroed);
void *large_resize(void *ptr, size_t size);

void large_free(void *ptr);

/* The usable size of the block. */
size_t large_size(const void *ptr);

/* Whether the bytes before `ptr`, which must be readable, are a live large block's header. */
bool is_large_block(const void *ptr);

#endif
