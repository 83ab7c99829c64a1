/* Next fit on a circular list, the ring. Only allocated blocks have headers, which are linked in
 * address order. Each header also records the free space after its block:
 *
 *     | header | payload | free ... | header | payload | free ... |
 *     |<---- used ----->|<- free ->|
 *
 * malloc searches the ring from where it last stopped. free adds a block to the free space of the
 * previous block. The last block links back to an empty block at offset 0. */
#include <limits.h>
#include <stdbool.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

team_t team = {"next-fit ring", "malloclab", "malloclab", "", ""};

typedef struct {
    _Alignas(8) uint32_t next; /* as a heap offset */
    uint32_t used;
    uint32_t free;
} header_t;

static char *heap;
static uint32_t rover;

static header_t *header_at(uint32_t offset)
{
    return (header_t *)(heap + offset);
}

static uint32_t block_of(const void *payload)
{
    return (uint32_t)((const char *)payload - heap) - (uint32_t)sizeof(header_t);
}

/* The bytes that a request uses, including the header; or 0 if it is too large. */
static uint32_t used_for(size_t size)
{
    return size > INT_MAX - 2 * sizeof(header_t)
               ? 0
               : (uint32_t)(sizeof(header_t) + (size + 7) / 8 * 8);
}

/* Whether the block has `wanted` free bytes, after growing the heap if the block is the last. */
static bool make_room(header_t *block, uint32_t wanted)
{
    if (block->free < wanted && block->next == 0 &&
        (intptr_t)mem_sbrk((int)(wanted - block->free)) != -1)
        block->free = wanted;
    return block->free >= wanted;
}

/* The next block with enough free space after it, or else the last block. */
static uint32_t next_fit(uint32_t wanted)
{
    uint32_t last = 0;
    uint32_t at = rover;
    do {
        if (header_at(at)->free >= wanted)
            return at;
        if (header_at(at)->next == 0)
            last = at;
        at = header_at(at)->next;
    } while (at != rover);
    return last;
}

int mm_init(void)
{
    heap = mem_sbrk(sizeof(header_t));
    if ((intptr_t)heap == -1)
        return -1;
    rover = 0;
    *header_at(0) = (header_t){.used = sizeof(header_t)};
    return 0;
}

void *mm_malloc(size_t size)
{
    const uint32_t used = used_for(size);
    const uint32_t at = next_fit(used);
    header_t *const host = header_at(at);
    if (used == 0 || !make_room(host, used))
        return NULL;
    rover = at + host->used;
    *header_at(rover) = (header_t){.next = host->next, .used = used, .free = host->free - used};
    host->next = rover;
    host->free = 0;
    return header_at(rover) + 1;
}

void mm_free(void *ptr)
{
    if (ptr == NULL)
        return;
    const header_t *const block = header_at(block_of(ptr));
    uint32_t before = rover;
    while (header_at(before)->next != block_of(ptr))
        before = header_at(before)->next;
    header_at(before)->next = block->next;
    header_at(before)->free += block->used + block->free;
    if (rover == block_of(ptr))
        rover = before;
}

void *mm_realloc(void *ptr, size_t size)
{
    if (ptr == NULL)
        return mm_malloc(size);
    if (size == 0) {
        mm_free(ptr);
        return NULL;
    }
    header_t *const block = header_at(block_of(ptr));
    const uint32_t used = used_for(size);
    if (used != 0 && (used <= block->used || make_room(block, used - block->used))) {
        block->free = block->used + block->free - used;
        block->used = used;
        return ptr;
    }
    void *const moved = mm_malloc(size);
    if (moved != NULL) {
        memcpy(moved, ptr, block->used - sizeof(header_t));
        mm_free(ptr);
    }
    return moved;
}

/* The blocks and their free space must cover the heap, with no gap or overlap. */
int mm_check(void)
{
    for (uint32_t at = 0;; at = header_at(at)->next) {
        const header_t *const block = header_at(at);
        const uint64_t end = (uint64_t)at + block->used + block->free;
        if (block->used < sizeof(header_t) || end > mem_heapsize() ||
            end != (block->next != 0 ? block->next : mem_heapsize())) {
            fprintf(stderr, "ring: the block at offset %u does not end where the next begins\n",
                    at);
            return 0;
        }
        if (block->next == 0)
            return 1;
    }
}
