/* Growing the tables, and walking them. They move as they grow, so signals wait until they have. */
#include "blocks.h"

#include <sys/mman.h>
#include <sys/param.h>

#include "tools/mmrun/preload/pages.h"
#include "tools/mmrun/preload/report.h"
#include "tools/mmrun/settings.h"

Entry *heap_entries;
static size_t entry_count;
static uint32_t *heap_ids; /* as many, if there is a recording */
static size_t id_count;

typedef struct {
    Block block;
    uint32_t id;
} Bucket;

/* Open addressing, at most half full. A freed block stays until another starts where it did. */
static Bucket no_buckets[1];
static Bucket *buckets = no_buckets;
static size_t bucket_count = 1; /* a power of two */
static size_t buckets_in_use;

/* Grows a table of `*count` items to `wanted`. Returns it, changed or not. */
static void *grown(void *table, size_t *count, size_t wanted, size_t item_size)
{
    if (wanted <= *count)
        return table;
    void *const larger = pages_for_table(table, *count * item_size, wanted * item_size);
    if (larger == NULL)
        return table;
    *count = wanted;
    return larger;
}

bool blocks_cover_heap(size_t size)
{
    const size_t wanted = size / BYTES_PER_ENTRY;
    const size_t ids_wanted = settings.trace.identity != 0 ? wanted : 0;
    const Interruptions before = hold_interruptions();
    heap_entries = grown(heap_entries, &entry_count, wanted, sizeof *heap_entries);
    heap_ids = grown(heap_ids, &id_count, ids_wanted, sizeof *heap_ids);
    allow_interruptions(&before);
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

bool blocks_expect_large(void)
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

    const Interruptions before = hold_interruptions();
    buckets = larger;
    bucket_count = count;
    for (const Bucket *bucket = old; bucket < old + old_count; bucket++)
        if (bucket->block.state != UNUSED)
            *bucket_of(bucket->block.bytes) = *bucket;
    allow_interruptions(&before);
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
    *place = (Block){block->bytes, block->size, block->lead, block->site, FREED};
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
