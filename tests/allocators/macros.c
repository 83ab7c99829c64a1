/* A correct explicit list in the textbook's style: macros over raw words, and links as char *. */
#include <stdio.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

#define WSIZE 4
#define DSIZE 8
#define CHUNK 4096
#define MIN_BLOCK (DSIZE + 2 * sizeof(char *))

#define GET(p) (*(unsigned *)(p))
#define GET_SIZE(p) (GET(p) & ~7U)
#define GET_ALLOC(p) (GET(p) & 1U)
#define PUT(p, size, alloc) (GET(p) = (unsigned)(size) | (alloc))
#define HDRP(bp) ((char *)(bp)-WSIZE)
#define FTRP(bp) ((char *)(bp) + GET_SIZE(HDRP(bp)) - DSIZE)
#define NEXT_BLKP(bp) ((char *)(bp) + GET_SIZE(HDRP(bp)))
#define PREV_BLKP(bp) ((char *)(bp)-GET_SIZE((char *)(bp)-DSIZE))
#define PRED(bp) (*(char **)(bp))
#define SUCC(bp) (*(char **)((char *)(bp) + sizeof(char *)))

static char *free_list;

static void insert_block(char *bp)
{
    SUCC(bp) = free_list;
    PRED(bp) = NULL;
    if (free_list != NULL)
        PRED(free_list) = bp;
    free_list = bp;
}

static void remove_block(void *bp)
{
    if (PRED(bp) != NULL)
        SUCC(PRED(bp)) = SUCC(bp);
    else
        free_list = SUCC(bp);
    if (SUCC(bp) != NULL)
        PRED(SUCC(bp)) = PRED(bp);
}

static char *coalesce(char *bp)
{
    size_t size = GET_SIZE(HDRP(bp));
    if (!GET_ALLOC(HDRP(NEXT_BLKP(bp)))) {
        remove_block(NEXT_BLKP(bp));
        size += GET_SIZE(HDRP(NEXT_BLKP(bp)));
    }
    if (!GET_ALLOC(bp - DSIZE)) {
        bp = PREV_BLKP(bp);
        remove_block(bp); /* the previous block */
        size += GET_SIZE(HDRP(bp));
    }
    PUT(HDRP(bp), size, 0); /* merged */
    PUT(FTRP(bp), size, 0); /* merged */
    insert_block(bp);
    return bp;
}

static char *extend_heap(size_t size)
{
    char *bp = mem_sbrk((int)size);
    if ((long)bp == -1)
        return NULL;
    PUT(HDRP(bp), size, 0);
    PUT(FTRP(bp), size, 0);
    PUT(HDRP(NEXT_BLKP(bp)), 0, 1);
    return coalesce(bp);
}

static char *find_fit(size_t asize)
{
    for (char *bp = free_list; bp != NULL; bp = SUCC(bp))
        if (GET_SIZE(HDRP(bp)) >= asize)
            return bp;
    return NULL;
}

static void place(char *bp, size_t asize)
{
    const size_t size = GET_SIZE(HDRP(bp));
    remove_block(bp); /* the chosen block */
    if (size - asize < MIN_BLOCK)
        asize = size;
    PUT(HDRP(bp), asize, 1);
    PUT(FTRP(bp), asize, 1);
    if (size != asize) {
        bp = NEXT_BLKP(bp);
        PUT(HDRP(bp), size - asize, 0);
        PUT(FTRP(bp), size - asize, 0);
        insert_block(bp);
    }
}

int mm_init(void)
{
    char *start = mem_sbrk(4 * WSIZE);
    if ((long)start == -1)
        return -1;
    PUT(start + WSIZE, DSIZE, 1);
    PUT(start + 2 * WSIZE, DSIZE, 1);
    PUT(start + 3 * WSIZE, 0, 1);
    free_list = NULL;
    return 0;
}

void *mm_malloc(size_t size)
{
    size_t asize = (size + DSIZE + DSIZE - 1) / DSIZE * DSIZE;
    if (asize < MIN_BLOCK)
        asize = MIN_BLOCK;
    char *bp = find_fit(asize);
    if (bp == NULL && (bp = extend_heap(asize > CHUNK ? asize : CHUNK)) == NULL)
        return NULL;
    place(bp, asize);
    return bp;
}

void mm_free(void *ptr)
{
    const size_t size = GET_SIZE(HDRP(ptr));
    PUT(HDRP(ptr), size, 0);
    PUT(FTRP(ptr), size, 0);
    coalesce(ptr);
}

void *mm_realloc(void *ptr, size_t size)
{
    const size_t old = GET_SIZE(HDRP(ptr)) - DSIZE;
    void *moved = mm_malloc(size);
    if (moved == NULL)
        return NULL;
    memcpy(moved, ptr, old < size ? old : size);
    mm_free(ptr);
    return moved;
}
