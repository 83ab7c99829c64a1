/* Grows and iterates over the tables. A table may move when it grows, so signals are blocked during
 * growth. */
#include "blocks.h"

#include <sys/mman.h>
#include <sys/param.h>

#include "tools/mmrun/preload/pages.h"
#include "tools/mmrun/preload/report.h"
#include "tools/mmrun/settings.h"

Entry *heap_entries;
static size_t entry_count;
static uint32_t *heap_ids; /* one for each entry; used only by --record */
static size_t id_count;

typedef struct {
    Block block;
    uint32_t id;
} Bucket;

/* The hash table of large blocks. It uses open addressing, and is at most half full. A freed block
 * stays in it until a new block has the same address. */
static Bucket no_buckets[1];
static Bucket *buckets = no_buckets;
static size_t bucket_count = 1; /* a power of two */
static size_t buckets_in_use;

/* Grows a table of `*count` items to `wanted` items, and returns it. On failure the table and
 * `*count` are unchanged. */
static void *grow_table(void *table, size_t *count, size_t wanted, size_t item_size)
{
    if (wanted <= *count)
        return table;
    void *const larger = pages_for_table(table, *count * item_size, wanted * item_size);
    if (larger == NULL)
        return table;
    *count = wanted;
    return larger;
}

bool blocks_reserve_heap(size_t size)
{
    const size_t wanted = size / BYTES_PER_ENTRY;
    const size_t ids_wanted = settings.trace.identity != 0 ? wanted : 0;
    const Interruptions before = block_interruptions();
    heap_entries = grow_table(heap_entries, &entry_count, wanted, sizeof *heap_entries);
    heap_ids = grow_table(heap_ids, &id_count, ids_wanted, sizeof *heap_ids);
    restore_interruptions(&before);
    return entry_count >= wanted && id_count >= ids_wanted;
}

static Bucket *bucket_of(const void *ptr)
{
    const uint64_t hash = (uintptr_t)ptr * UINT64_C(0x9E3779B97F4A7C15); /* 2^64 / golden ratio */
    size_t index = (size_t)(hash >> 32) & (bucket_count - 1);
    while (buckets[index].block.state != UNUSED && buckets[index].block.bytes != ptr)
        index = (index + 1) & (bucket_count - 1);
    return &buckets[index];
}

bool blocks_reserve_large(void)
{
    enum { FIRST_BUCKETS = 64 };
    if (2 * (buckets_in_use + 1) <= bucket_count)
        return true;
    Bucket *const old = buckets;
    const size_t old_count = bucket_count;
    const size_t count = MAX(2 * old_count, FIRST_BUCKETS);
    Bucket *const larger = pages_for_table(NULL, 0, count * sizeof *buckets);
    if (larger == NULL)
        return false;

    const Interruptions before = block_interruptions();
    buckets = larger;
    bucket_count = count;
    for (const Bucket *bucket = old; bucket < old + old_count; bucket++)
        if (bucket->block.state != UNUSED)
            *bucket_of(bucket->block.bytes) = *bucket;
    restore_interruptions(&before);
    if (old != no_buckets)
        munmap(old, old_count * sizeof *old);
    return true;
}

Block *blocks_large(const void *ptr)
{
    return &bucket_of(ptr)->block;
}

void blocks_put_large(const Block *block)
{
    Block *const place = blocks_large(block->bytes);
    buckets_in_use += place->state == UNUSED;
    *place = (Block){block->bytes, block->size, block->prefix, block->site, FREED};
    atomic_signal_fence(memory_order_release);
    place->state = LIVE;
}

uint32_t *blocks_id(const char *bytes)
{
    return arena_has(bytes) ? &heap_ids[arena_offset(bytes) / BYTES_PER_ENTRY]
                            : &bucket_of(bytes)->id;
}

/* The cursor counts through the heap's entries, and then through the buckets. */
bool blocks_next_live(size_t *cursor, Block *block)
{
    const size_t entries = howmany(arena.size, BYTES_PER_ENTRY);
    for (; *cursor < entries; ++*cursor) {
        if (heap_entries[*cursor].state == LIVE) {
            *block = block_of_entry(*cursor);
            *cursor += MAX(1, block->size / BYTES_PER_ENTRY);
            return true;
        }
    }
    while (*cursor < entries + bucket_count) {
        *block = buckets[(*cursor)++ - entries].block;
        if (block->state == LIVE)
            return true;
    }
    return false;
}
