/* A segregated best fit with boundary tags: the step between the textbook's implicit list and mm.c.
 *
 *     | list heads | prologue | block | block | ... | epilogue |
 *
 *     allocated:  | header | payload ...        | footer |
 *     free:       | header | next | prev | ...  | footer |
 *
 * A header and its footer hold the same tag: the block's size, with the low bit set if it is
 * allocated. The prologue is just a footer and the epilogue just a header. Both are marked
 * allocated, so that coalescing stops at the heap's ends. `bp` is the address of a block's payload.
 *
 * Each free block is on the doubly linked list of its size class, and each class holds sizes up to
 * twice those of the one before. malloc takes the smallest free block that fits and splits off what
 * it does not need. If none fits, the heap grows by just the missing bytes. free coalesces at
 * once, so no two free blocks are ever neighbours. */
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

#ifndef MM_ALIGNMENT
#define MM_ALIGNMENT 8
#endif

team_t team = {"segregated best fit", "malloclab", "malloclab", "", ""};

typedef uint32_t tag_t;

typedef struct {
    char *next, *prev;
} links_t;

#define ALIGN(size) (((size) + MM_ALIGNMENT - 1) / MM_ALIGNMENT * MM_ALIGNMENT)

enum {
    TAG = sizeof(tag_t),
    MIN_BLOCK = ALIGN(TAG + sizeof(links_t) + TAG),
    MAX_REQUEST = INT_MAX - MIN_BLOCK - MM_ALIGNMENT, /* mem_sbrk takes an int */
    CLASSES = 16,
    FIRST_BLOCK = ALIGN(CLASSES * sizeof(char *) + TAG + TAG), /* its offset from `heads` */
};

static char **heads; /* one list head for each class; the lab allows no global array */

/* ---- Blocks ---- */

static tag_t *header(char *bp)
{
    return (tag_t *)(bp - TAG);
}

static tag_t *footer_before(char *bp)
{
    return header(bp) - 1;
}

static size_t size_of(char *bp)
{
    return *header(bp) & ~(tag_t)1;
}

static bool is_free(const tag_t *tag)
{
    return (*tag & 1) == 0;
}

static char *next_block(char *bp)
{
    return bp + size_of(bp);
}

/* The block before `bp` if it is free, and otherwise NULL. */
static char *free_before(char *bp)
{
    return is_free(footer_before(bp)) ? bp - *footer_before(bp) : NULL;
}

static void set_tags(char *bp, size_t size, bool allocated)
{
    *header(bp) = (tag_t)size | allocated;
    *footer_before(bp + size) = (tag_t)size | allocated;
}

/* The size of the block that a request needs. */
static size_t block_size_for(size_t request)
{
    const size_t size = ALIGN(TAG + request + TAG);
    return size < MIN_BLOCK ? MIN_BLOCK : size;
}

/* ---- Free lists ---- */

static links_t *links(char *bp)
{
    return (links_t *)bp;
}

/* Class 0 holds sizes below 32, class 1 those below 64, and so on. The last has no limit. */
static size_t class_of(size_t size)
{
    size_t index = 0;
    while (index < CLASSES - 1 && size >= (size_t)32 << index)
        index++;
    return index;
}

static void push_free(char *bp)
{
    char **const head = &heads[class_of(size_of(bp))];
    links(bp)->next = *head;
    links(bp)->prev = NULL;
    if (*head != NULL)
        links(*head)->prev = bp;
    *head = bp;
}

static void unlink_free(char *bp)
{
    char *const next = links(bp)->next;
    char *const prev = links(bp)->prev;
    if (prev != NULL)
        links(prev)->next = next;
    else
        heads[class_of(size_of(bp))] = next;
    if (next != NULL)
        links(next)->prev = prev;
}

/* The smallest free block of at least `size` bytes, or NULL. The first class that has a fit has
 * the best, since later classes hold only larger blocks. */
static char *best_fit(size_t size)
{
    char *best = NULL;
    for (size_t index = class_of(size); index < CLASSES && best == NULL; index++)
        for (char *bp = heads[index]; bp != NULL; bp = links(bp)->next) {
            if (size_of(bp) == size)
                return bp;
            if (size_of(bp) > size && (best == NULL || size_of(bp) < size_of(best)))
                best = bp;
        }
    return best;
}

/* ---- Coalescing, splitting and growing ---- */

/* Merges the `size` bytes at `bp` with their free neighbours, and puts the result on its list. */
static void coalesce(char *bp, size_t size)
{
    char *const before = free_before(bp);
    char *const after = bp + size;
    if (is_free(header(after))) {
        unlink_free(after);
        size += size_of(after);
    }
    if (before != NULL) {
        unlink_free(before);
        size += size_of(before);
        bp = before;
    }
    set_tags(bp, size, false);
    push_free(bp);
}

/* Allocates `size` of the `room` bytes at `bp`, which are on no list. Frees the rest if it can. */
static void *place(char *bp, size_t room, size_t size)
{
    if (room - size < MIN_BLOCK)
        size = room;
    set_tags(bp, size, true);
    if (size < room)
        coalesce(bp + size, room - size);
    return bp;
}

static char *epilogue(void)
{
    return (char *)mem_heap_hi() + 1;
}

/* Moves the epilogue up. The caller makes the new bytes part of a block. */
static bool extend_heap(size_t bytes)
{
    if ((intptr_t)mem_sbrk((int)bytes) == -1)
        return false;
    *header(epilogue()) = 1;
    return true;
}

/* ---- The interface ---- */

int mm_init(void)
{
    const size_t padding = -(uintptr_t)mem_heap_lo() % MM_ALIGNMENT;
    if (!extend_heap(padding + FIRST_BLOCK))
        return -1;
    heads = (char **)(epilogue() - FIRST_BLOCK);
    for (size_t index = 0; index < CLASSES; index++)
        heads[index] = NULL;
    *footer_before(epilogue()) = 1;
    return 0;
}

void *mm_malloc(size_t request)
{
    if (request > MAX_REQUEST)
        return NULL;
    const size_t size = block_size_for(request);
    char *const fit = best_fit(size);
    if (fit != NULL) {
        unlink_free(fit);
        return place(fit, size_of(fit), size);
    }

    /* A free block at the heap's end, the wilderness, becomes the start of the new block. */
    char *const wilderness = free_before(epilogue());
    char *const bp = wilderness != NULL ? wilderness : epilogue();
    if (!extend_heap(size - size_of(bp)))
        return NULL;
    if (wilderness != NULL)
        unlink_free(wilderness);
    return place(bp, size, size);
}

void mm_free(void *bp)
{
    if (bp != NULL)
        coalesce(bp, size_of(bp));
}

/* Resizes a block in place, if the free block after it or the heap's end leaves room. */
static bool resize(char *bp, size_t size)
{
    char *const after = next_block(bp);
    const size_t spare = is_free(header(after)) ? size_of(after) : 0;
    const size_t room = size_of(bp) + spare;
    if (room < size && (bp + room != epilogue() || !extend_heap(size - room)))
        return false;
    if (spare != 0)
        unlink_free(after);
    place(bp, room < size ? size : room, size);
    return true;
}

void *mm_realloc(void *bp, size_t request)
{
    if (bp == NULL)
        return mm_malloc(request);
    if (request == 0) {
        mm_free(bp);
        return NULL;
    }
    if (request <= MAX_REQUEST && resize(bp, block_size_for(request)))
        return bp;
    void *const moved = mm_malloc(request);
    if (moved != NULL) {
        memcpy(moved, bp, size_of(bp) - TAG - TAG);
        mm_free(bp);
    }
    return moved;
}

/* ---- The checker ---- */

static int complain(const char *bp, const char *problem)
{
    fprintf(stderr, "mm_check: the block at offset %td %s\n", bp - (char *)mem_heap_lo(), problem);
    return 0;
}

/* Walks the heap, and then compares the free lists with the blocks that it found. */
int mm_check(void)
{
    char *const first = (char *)heads + FIRST_BLOCK;
    size_t unlisted = 0;
    for (char *bp = first; bp != epilogue(); bp = next_block(bp)) {
        const size_t size = size_of(bp);
        if (size < MIN_BLOCK || size % MM_ALIGNMENT != 0 || size > (size_t)(epilogue() - bp))
            return complain(bp, "has an impossible size");
        if (*header(bp) != *footer_before(next_block(bp)))
            return complain(bp, "has a footer unlike its header");
        if (is_free(header(bp)) && free_before(bp) != NULL)
            return complain(bp, "escaped coalescing");
        unlisted += is_free(header(bp));
    }
    for (size_t index = 0; index < CLASSES; index++)
        for (char *bp = heads[index], *prev = NULL; bp != NULL; prev = bp, bp = links(bp)->next) {
            if (bp < first || bp >= epilogue() || !is_free(header(bp)) || unlisted-- == 0)
                return complain(bp, "is listed, but is no free block");
            if (class_of(size_of(bp)) != index || links(bp)->prev != prev)
                return complain(bp, "is on the wrong list, or has a wrong back link");
        }
    return unlisted == 0 || complain(first, "or a later one is free, but on no list");
}
