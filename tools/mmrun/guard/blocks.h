/* What the guard knows about each block.
 *
 *     from the pool         to the program
 *     v                     v
 *     | padding | marker    | the bytes asked for | marker | padding |
 *     '------- lead --------'
 *
 * The lab aligns to 8 bytes and the ABI promises 16, hence the padding. A block's size and site lie
 * in a table apart, where neither a stray write nor mm_free can reach them: so they are still right
 * when there is an overrun or a second free to report. No two blocks of the heap start in the same
 * 32 bytes, so its table has an entry for each 32, and finding one is a shift. Large blocks have a
 * hash table.
 *
 * Call these with the lock held. A signal handler may exit, and so read the tables, at any time. */
#ifndef MMRUN_BLOCKS_H
#define MMRUN_BLOCKS_H

#include <stdatomic.h>
#include <string.h>

#include "sites.h"
#include "tools/mmrun/preload/arena.h"

enum { MARKER_SIZE = 8, BYTES_PER_ENTRY = 32 };

/* None of these is 0, -1 or a byte of UTF-8 text, which stray writes mostly are. */
#define MARKER "\xf5\xf6\xf7\xf8\xf9\xfa\xfb\xfc"

typedef enum { UNUSED, LIVE, FREED } BlockState;

typedef struct {
    char *bytes;
    size_t size; /* as asked for */
    size_t lead;
    uint32_t site; /* where it was allocated */
    BlockState state;
} Block;

/* A block of the heap, packed. */
typedef struct {
    uint32_t size;
    unsigned site : SITE_BITS;
    unsigned state : 2;
    unsigned offset : 5; /* where in the entry's 32 bytes it starts */
    unsigned lead : 5;   /* 8 or 16; for a longer one 0, and the entry before has it as size */
} Entry;

extern Entry *heap_entries;

/* Extend the tables: to a heap of `size` bytes, or by one large block. False if memory is short. */
bool blocks_cover_heap(size_t size);
bool blocks_expect_large(void);

/* Finds the next live block. `*cursor` starts as 0. Returns false when there are no more. */
bool blocks_next_live(size_t *cursor, Block *block);

/* Where a recording keeps the id of the block at `bytes`. */
uint32_t *blocks_id(const char *bytes);

/* The place for a large block at `ptr`, whose state is UNUSED if there has been none. */
Block *blocks_large(const void *ptr);
void blocks_put_large(const Block *block);

static inline Block block_of_entry(size_t index)
{
    const Entry *const entry = &heap_entries[index];
    return (Block){.bytes = arena.start + index * BYTES_PER_ENTRY + entry->offset,
                   .size = entry->size,
                   .lead = entry->lead != 0 || entry->state != LIVE ? entry->lead : entry[-1].size,
                   .site = entry->site,
                   .state = entry->state};
}

/* The block that starts exactly at `ptr`, which may be any pointer. If none has, it is UNUSED. */
static inline Block blocks_find(const void *ptr)
{
    if (!arena_has(ptr))
        return *blocks_large(ptr);
    const Block block = block_of_entry(arena_offset(ptr) / BYTES_PER_ENTRY);
    return block.bytes == ptr ? block : (Block){.state = UNUSED};
}

/* Enters a block, whose markers are written. */
static inline void blocks_put(const Block *block)
{
    atomic_signal_fence(memory_order_release);
    if (!arena_has(block->bytes)) {
        blocks_put_large(block);
        return;
    }
    const size_t offset = arena_offset(block->bytes);
    Entry *const entry = &heap_entries[offset / BYTES_PER_ENTRY];
    if (block->lead >= BYTES_PER_ENTRY)
        entry[-1] = (Entry){.size = (uint32_t)block->lead};
    entry->size = (uint32_t)block->size;
    atomic_signal_fence(memory_order_release);
    *entry = (Entry){.size = (uint32_t)block->size,
                     .site = block->site % MAX_SITES,
                     .state = LIVE,
                     .offset = offset % BYTES_PER_ENTRY,
                     .lead = (block->lead < BYTES_PER_ENTRY ? block->lead : 0) % BYTES_PER_ENTRY};
}

static inline void blocks_set_live(const char *bytes, bool live)
{
    if (arena_has(bytes))
        heap_entries[arena_offset(bytes) / BYTES_PER_ENTRY].state = live ? LIVE : FREED;
    else
        blocks_large(bytes)->state = live ? LIVE : FREED;
    atomic_signal_fence(memory_order_seq_cst);
}

static inline bool is_marker(const char *bytes)
{
    return memcmp(bytes, MARKER, MARKER_SIZE) == 0;
}

static inline bool is_intact(const Block *block)
{
    return is_marker(block->bytes - MARKER_SIZE) && is_marker(block->bytes + block->size);
}

#endif
