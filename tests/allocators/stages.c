/* An implicit free list in the textbook's style, improved in stages by the advice of --why.
 * Each STAGE follows the top finding for the stage before it. Stage 4 follows the advice on speed,
 * which is the top finding only on a slow machine or in a course that asks for more speed. */
#include <stdint.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

#ifndef STAGE
#define STAGE 0
#endif

/* The stage at which each change is made. */
#define RESIZE_IN_PLACE (STAGE >= 1)
#define SIZES_APART (STAGE >= 2)
#define COUNT_TOP (STAGE >= 3)
#define FREE_LIST (STAGE >= 4)
#define BEST_FIT (STAGE >= 5)

#define WSIZE 4
#define DSIZE 8
#define MIN_BLOCK 16
#define CHUNKSIZE 4096
#define SMALL_REQUEST 64

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PACK(size, alloc) ((uint32_t)(size) | (alloc))
#define GET(p) (*(uint32_t *)(p))
#define PUT(p, value) (GET(p) = (value))
#define GET_SIZE(p) (GET(p) & ~7U)
#define GET_ALLOC(p) (GET(p) & 1U)
#define HDRP(bp) ((char *)(bp)-WSIZE)
#define FTRP(bp) ((char *)(bp) + GET_SIZE(HDRP(bp)) - DSIZE)
#define NEXT_BLKP(bp) ((char *)(bp) + GET_SIZE(HDRP(bp)))
#define PREV_BLKP(bp) ((char *)(bp)-GET_SIZE((char *)(bp)-DSIZE))

/* A free block's links are offsets from the prologue, and 0 means no block. */
#define PRED(bp) GET(bp)
#define SUCC(bp) GET((char *)(bp) + WSIZE)

static char *heap_listp;
static uint32_t free_head;

static void link_block(char *bp)
{
    if (!FREE_LIST)
        return;
    const uint32_t offset = (uint32_t)(bp - heap_listp);
    PRED(bp) = 0;
    SUCC(bp) = free_head;
    if (free_head != 0)
        PRED(heap_listp + free_head) = offset;
    free_head = offset;
}

static void unlink_block(char *bp) // NOLINT(readability-non-const-parameter): GET drops const
{
    if (!FREE_LIST)
        return;
    if (PRED(bp) != 0)
        SUCC(heap_listp + PRED(bp)) = SUCC(bp);
    else
        free_head = SUCC(bp);
    if (SUCC(bp) != 0)
        PRED(heap_listp + SUCC(bp)) = PRED(bp);
}

static void set_tags(char *bp, size_t size, uint32_t alloc)
{
    PUT(HDRP(bp), PACK(size, alloc));
    PUT(FTRP(bp), PACK(size, alloc));
}

/* Makes these bytes a free block, and coalesces it with any free neighbour. */
static char *coalesce(char *bp, size_t size)
{
    if (!GET_ALLOC(HDRP(bp + size))) {
        unlink_block(bp + size);
        size += GET_SIZE(HDRP(bp + size));
    }
    if (!GET_ALLOC(bp - DSIZE)) {
        bp = PREV_BLKP(bp);
        unlink_block(bp);
        size += GET_SIZE(HDRP(bp));
    }
    set_tags(bp, size, 0);
    link_block(bp);
    return bp;
}

/* Returns the new bytes, which have no tags yet, or NULL. */
static char *move_epilogue(size_t size)
{
    char *const bp = mem_sbrk((int)size);
    if ((intptr_t)bp == -1)
        return NULL;
    PUT(HDRP(bp + size), PACK(0, 1));
    return bp;
}

static char *extend_heap(size_t size)
{
    char *const bp = move_epilogue(size);
    return bp != NULL ? coalesce(bp, size) : NULL;
}

int mm_init(void)
{
    char *const start = mem_sbrk(4 * WSIZE);
    if ((intptr_t)start == -1)
        return -1;
    heap_listp = start + DSIZE;
    free_head = 0;
    set_tags(heap_listp, DSIZE, 1);
    PUT(HDRP(heap_listp + DSIZE), PACK(0, 1));
    return extend_heap(CHUNKSIZE) != NULL ? 0 : -1;
}

/* The block that the search tries after this one, or NULL. It starts from the prologue. */
static char *next_to_try(char *bp)
{
    if (!FREE_LIST)
        return GET_SIZE(HDRP(bp)) != 0 ? NEXT_BLKP(bp) : NULL;
    const uint32_t next = bp == heap_listp ? free_head : SUCC(bp);
    return next != 0 ? heap_listp + next : NULL;
}

static char *find_fit(size_t asize)
{
    char *best = NULL;
    for (char *bp = next_to_try(heap_listp); bp != NULL; bp = next_to_try(bp)) {
        if (GET_ALLOC(HDRP(bp)) || GET_SIZE(HDRP(bp)) < asize)
            continue;
        if (!BEST_FIT || GET_SIZE(HDRP(bp)) == asize)
            return bp;
        if (best == NULL || GET_SIZE(HDRP(bp)) < GET_SIZE(HDRP(best)))
            best = bp;
    }
    return best;
}

/* Allocates the start of `room` bytes, which are in no list, and frees the rest. */
static char *take_start(char *bp, size_t room, size_t asize)
{
    const size_t taken = room - asize < MIN_BLOCK ? room : asize;
    set_tags(bp, taken, 1);
    if (taken < room)
        coalesce(bp + taken, room - taken);
    return bp;
}

static char *place(char *bp, size_t asize)
{
    const size_t room = GET_SIZE(HDRP(bp));
    const size_t rest = room - asize;
    unlink_block(bp);
    if (rest < MIN_BLOCK || asize <= SMALL_REQUEST + DSIZE || !SIZES_APART)
        return take_start(bp, room, asize);
    set_tags(bp + rest, asize, 1);
    coalesce(bp, rest);
    return bp + rest;
}

static size_t adjusted(size_t size)
{
    return MAX(MIN_BLOCK, (size + DSIZE + DSIZE - 1) / DSIZE * DSIZE);
}

static size_t growth_for(size_t asize, int for_realloc)
{
    char *const last_footer = (char *)mem_heap_hi() + 1 - DSIZE;
    const size_t top = GET_ALLOC(last_footer) ? 0 : GET_SIZE(last_footer);
    if ((RESIZE_IN_PLACE && for_realloc) || (top != 0 && COUNT_TOP))
        return asize - top;
    return MAX(asize, CHUNKSIZE);
}

static void *allocate(size_t size, int for_realloc)
{
    const size_t asize = adjusted(size);
    char *bp = find_fit(asize);
    if (bp == NULL)
        bp = extend_heap(growth_for(asize, for_realloc));
    return bp != NULL ? place(bp, asize) : NULL;
}

void *mm_malloc(size_t size)
{
    return size != 0 ? allocate(size, 0) : NULL;
}

void mm_free(void *ptr)
{
    if (ptr != NULL)
        coalesce(ptr, GET_SIZE(HDRP(ptr)));
}

static int resize_in_place(char *bp, size_t asize)
{
    char *const next = NEXT_BLKP(bp);
    const size_t spare = GET_ALLOC(HDRP(next)) ? 0 : GET_SIZE(HDRP(next));
    const size_t room = GET_SIZE(HDRP(bp)) + spare;
    const int is_last = GET_SIZE(HDRP(bp + room)) == 0;
    if (room < asize && (!is_last || move_epilogue(asize - room) == NULL))
        return 0;
    if (spare != 0)
        unlink_block(next);
    take_start(bp, MAX(room, asize), asize);
    return 1;
}

void *mm_realloc(void *ptr, size_t size)
{
    if (ptr == NULL)
        return mm_malloc(size);
    if (size == 0) {
        mm_free(ptr);
        return NULL;
    }
    if (RESIZE_IN_PLACE && resize_in_place(ptr, adjusted(size)))
        return ptr;
    void *const copy = allocate(size, 1);
    if (copy == NULL)
        return NULL;
    const size_t old_size = GET_SIZE(HDRP(ptr)) - DSIZE;
    memcpy(copy, ptr, size < old_size ? size : old_size);
    mm_free(ptr);
    return copy;
}
