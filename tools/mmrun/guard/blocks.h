/* The guard's record of each block.
 *
 *     from the pool         to the program
 *     v                     v
 *     | padding | redzone   | the bytes asked for | redzone | padding |
 *     '------ prefix -------'
 *
 * The padding is needed because the lab aligns to 8 bytes and the ABI requires 16. A block's size
 * and allocation site are stored in a separate table, away from overruns and from mm_free. So they
 * are still correct when an overrun or a double free is reported. No two heap blocks start in the
 * same 32 bytes, so the table has one entry for every 32 bytes of heap, and a lookup is a shift.
 * Large blocks are in a hash table.
 *
 * Call these with the lock held. The tables must be consistent at all times, because a signal
 * handler may call exit, which reads them. */
#ifndef MMRUN_BLOCKS_H
#define MMRUN_BLOCKS_H

#include <stdatomic.h>
#include <string.h>

#include "sites.h"
#include "tools/mmrun/preload/arena.h"

enum { REDZONE_SIZE = 8, BYTES_PER_ENTRY = 32 };

/* Stray writes mostly store 0, -1 or UTF-8 text, so the pattern has none of those bytes. */
#define REDZONE_PATTERN "\xf5\xf6\xf7\xf8\xf9\xfa\xfb\xfc"

typedef enum { UNUSED, LIVE, FREED } BlockState;

typedef struct {
    char *bytes;
    size_t size; /* as asked for */
    size_t prefix;
    uint32_t site; /* where it was allocated */
    BlockState state;
} Block;

/* The packed form of a Block, for blocks in the heap. */
typedef struct {
    uint32_t size;
    unsigned site : SITE_BITS;
    unsigned state : 2;
    unsigned offset : 5; /* where in the entry's 32 bytes it starts */
    unsigned prefix : 5; /* 8 or 16; if longer, 0 here and the previous entry's `size` holds it */
} Entry;

extern Entry *heap_entries;

/* Make room in the tables for a heap of `size` bytes, or for one more large block. They return
 * false if out of memory. */
bool blocks_reserve_heap(size_t size);
bool blocks_reserve_large(void);

/* Finds the next live block. `*cursor` starts as 0. Returns false when there are no more. */
bool blocks_next_live(size_t *cursor, Block *block);

/* Where --record stores the id of the block at `bytes`. */
uint32_t *blocks_id(const char *bytes);

/* The hash table's slot for a large block at `ptr`. Its state is UNUSED if no block has had that
 * address. */
Block *blocks_large(const void *ptr);
void blocks_put_large(const Block *block);

static inline Block block_of_entry(size_t index)
{
    const Entry *const entry = &heap_entries[index];
    return (Block){.bytes = arena.start + index * BYTES_PER_ENTRY + entry->offset,
                   .size = entry->size,
                   .prefix =
                       entry->prefix != 0 || entry->state != LIVE ? entry->prefix : entry[-1].size,
                   .site = entry->site,
                   .state = entry->state};
}

/* The block that starts exactly at `ptr`, which may be any pointer. If there is no such block, the
 * result's state is UNUSED. */
static inline Block blocks_find(const void *ptr)
{
    if (!arena_has(ptr))
        return *blocks_large(ptr);
    const Block block = block_of_entry(arena_offset(ptr) / BYTES_PER_ENTRY);
    return block.bytes == ptr ? block : (Block){.state = UNUSED};
}

/* Adds a block to the table. Its redzones must already be written. */
static inline void blocks_put(const Block *block)
{
    atomic_signal_fence(memory_order_release);
    if (!arena_has(block->bytes)) {
        blocks_put_large(block);
        return;
    }
    const size_t offset = arena_offset(block->bytes);
    Entry *const entry = &heap_entries[offset / BYTES_PER_ENTRY];
    if (block->prefix >= BYTES_PER_ENTRY)
        entry[-1] = (Entry){.size = (uint32_t)block->prefix};
    entry->size = (uint32_t)block->size;
    atomic_signal_fence(memory_order_release);
    *entry =
        (Entry){.size = (uint32_t)block->size,
                .site = block->site % MAX_SITES,
                .state = LIVE,
                .offset = offset % BYTES_PER_ENTRY,
                .prefix = (block->prefix < BYTES_PER_ENTRY ? block->prefix : 0) % BYTES_PER_ENTRY};
}

static inline void blocks_set_live(const char *bytes, bool live)
{
    if (arena_has(bytes))
        heap_entries[arena_offset(bytes) / BYTES_PER_ENTRY].state = live ? LIVE : FREED;
    else
        blocks_large(bytes)->state = live ? LIVE : FREED;
    atomic_signal_fence(memory_order_seq_cst);
}

static inline bool is_redzone_intact(const char *bytes)
{
    return memcmp(bytes, REDZONE_PATTERN, REDZONE_SIZE) == 0;
}

static inline bool is_intact(const Block *block)
{
    return is_redzone_intact(block->bytes - REDZONE_SIZE) &&
           is_redzone_intact(block->bytes + block->size);
}

#endif
