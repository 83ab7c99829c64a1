/* Finds the cause of every wasted byte: the heap's size minus the trace's peak of live bytes. */
#ifndef DRIVER_WASTE_H
#define DRIVER_WASTE_H

#include "layout.h"

typedef enum {
    WASTE_OVERHEAD,
    WASTE_NO_REUSE,
    WASTE_NO_SPLIT,
    WASTE_NO_MERGE,
    WASTE_MISSED_FIT,
    WASTE_GROWTH,
    WASTE_REALLOC,
    WASTE_POOR_FIT,
    WASTE_MIXED_SIZES,
    WASTE_FRAGMENTATION,
    WASTE_KINDS
} waste_kind_t;

/* What a cause wasted, and one request that is an example of it. */
typedef struct {
    wide_t bytes;
    /* The heap's size when the advice is simulated, or 0 if it was not. */
    wide_t simulated_bytes;
    request_t request;
    wide_t op;              /* the request's index in the trace */
    bool span_is_old_block; /* the span below is the old position of the request's own block */
    wide_t needed;          /* the size of its block */
    wide_t grown;           /* what the heap grew by */
    wide_t free_bytes, free_blocks; /* the totals for the whole heap, before the request */
    wide_t top;                     /* the free bytes at the heap's end, before the request */
    wide_t chosen;                  /* the size of the free block that it took, or 0 */
    wide_t start, size;             /* the span of the heap that it wasted, or failed to use */
    neighbours_t neighbours;        /* the blocks in and around that span */
} finding_t;

/* How the heap's bytes were used when it was fullest, after it reached its final size. `top` is the
 * free space at the heap's end, and `between` is all other free space. */
typedef struct {
    wide_t payload, overhead, between, top;
} split_t;

typedef struct {
    wide_t heap_bytes;
    wide_t peak_bytes, final_bytes; /* the live bytes at the peak, and at the end */
    split_t split;
    finding_t findings[WASTE_KINDS]; /* their bytes add up to heap_bytes - peak_bytes */
    wide_t base;                     /* the bytes at the heap's start that no block uses */
    wide_t freed_blocks;             /* blocks freed by free, or by a realloc that moved them */
    wide_t needless_copies;          /* reallocs that moved a block that could have stayed */
    wide_t last_block_copies; /* the needless copies that growing the heap would have avoided */
    wide_t poor_fits;         /* requests, before the last growth, that did not take the best fit */
    /* Live blocks at the peak with the same request size as the overhead example. */
    wide_t same_size_blocks;
    /* The policy_t values used to simulate the advice for mixed sizes. */
    wide_t small_limit, small_step;
    /* The simulation saves clearly more if realloc also grows the heap by only what is missing. */
    bool realloc_overgrows;
    coalescing_t coalesces; /* this field and the ones below are copied from behavior_t */
    bool malloc_no_split, shrink_no_split, growth_no_split, moves_last;
} waste_t;

/* Also fills in `slack` and `needless_growth` in the layout's extents. */
waste_t waste_find(layout_t *layout);

/* The cause that wasted most. */
static inline waste_kind_t waste_largest(const waste_t *waste)
{
    waste_kind_t largest = 0;
    for (waste_kind_t kind = 0; kind < WASTE_KINDS; kind++)
        largest = waste->findings[kind].bytes > waste->findings[largest].bytes ? kind : largest;
    return largest;
}

#endif
