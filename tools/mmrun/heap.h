/* The memory that mm.c manages, and what mmrun knows about each block in it.
 *
 *     from mm_malloc        to the program
 *     v                     v
 *     | padding | marker    | the bytes asked for | marker | padding |
 *     '------- lead --------'
 *
 * mm.c aligns to 8 bytes and the ABI promises 16, hence the padding. A block's size and site lie in
 * a table beside the heap, where neither a stray write nor mm_free can reach them: so they are
 * still right when there is an overrun or a second free to report. No two blocks start in the same
 * 32 bytes, so the table has an entry for each 32, and finding one is a shift. */
#ifndef MMRUN_HEAP_H
#define MMRUN_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "sites.h"

enum { MARKER_SIZE = 8, ABI_ALIGNMENT = 16, BYTES_PER_ENTRY = 32 };

/* None of these is 0, -1 or a byte of UTF-8 text, which stray writes mostly are. */
#define MARKER "\xf5\xf6\xf7\xf8\xf9\xfa\xfb\xfc"

typedef enum { UNUSED, LIVE, FREED } BlockState;

typedef struct {
    uint32_t size;             /* as asked for */
    unsigned site : SITE_BITS; /* where it was allocated */
    unsigned state : 2;        /* a BlockState */
    unsigned offset : 5;       /* where in the entry's 32 bytes it starts */
    unsigned lead : 5; /* 8 or 16; for a longer one 0, and the entry before has it as size */
} Block;

typedef struct {
    char *start; /* NULL until heap_start */
    size_t limit;
    Block *blocks;
} Heap;

extern Heap heap;

/* Reserves the heap and its table, and starts mm.c on it. */
void heap_start(size_t limit);

/* Reserves an array of `size` bytes for each entry of the table. Only the pages in use cost memory.
 */
void *heap_reserve_table(size_t size);

/* The first live block above `block`, or the lowest if that is NULL. NULL when there are no more.
 */
const Block *heap_next_live(const Block *block);

static inline size_t heap_offset(const void *ptr)
{
    return (uintptr_t)ptr - (uintptr_t)heap.start;
}

/* The block in `state` that starts exactly at `ptr`, which may be any pointer; or NULL. */
static inline Block *heap_find(const void *ptr, BlockState state)
{
    const size_t offset = heap_offset(ptr);
    if (offset >= heap.limit)
        return NULL;
    Block *const block = &heap.blocks[offset / BYTES_PER_ENTRY];
    return block->state == state && block->offset == offset % BYTES_PER_ENTRY ? block : NULL;
}

static inline size_t block_index(const Block *block)
{
    return (size_t)(block - heap.blocks);
}

static inline char *block_bytes(const Block *block)
{
    return heap.start + block_index(block) * BYTES_PER_ENTRY + block->offset;
}

static inline bool is_marker(const char *bytes)
{
    return memcmp(bytes, MARKER, MARKER_SIZE) == 0;
}

static inline bool is_intact(const char *bytes, size_t size)
{
    return is_marker(bytes - MARKER_SIZE) && is_marker(bytes + size);
}

#endif
