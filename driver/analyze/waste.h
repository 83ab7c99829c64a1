/* Finds the cause of every byte by which a heap exceeds its trace's peak. */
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
    wide_t simulated_bytes; /* the heap in a simulation of the advice, or 0 if there is none */
    request_t request;
    wide_t op;                      /* the request's index in the trace */
    bool span_is_old_block;         /* the span below is where its own block lay before */
    wide_t needed;                  /* the size of its block */
    wide_t grown;                   /* what the heap grew by */
    wide_t free_bytes, free_blocks; /* in the whole heap, before it */
    wide_t top;                     /* the free bytes at the heap's end, before it */
    wide_t chosen;                  /* the size of the free block that it took, or 0 */
    wide_t start, size;             /* of the span of heap that it wasted, or did not use */
    neighbours_t neighbours;        /* of that span */
} finding_t;

/* The parts of the heap, at the fullest moment that it had its final size. */
typedef struct {
    wide_t payload, overhead, between, top;
} split_t;

typedef struct {
    wide_t heap_bytes;
    wide_t peak_bytes, final_bytes; /* that are live */
    split_t split;
    finding_t findings[WASTE_KINDS]; /* their bytes add up to heap_bytes - peak_bytes */
    wide_t base;                     /* bytes before the lowest place for a block */
    wide_t freed_blocks;             /* by free, or by a realloc that moved them */
    wide_t needless_copies;          /* reallocs that moved a block that could have stayed */
    wide_t last_block_copies;        /* those of them that could have stayed by growing the heap */
    wide_t poor_fits;        /* requests, before the last growth, that did not take the best fit */
    wide_t same_size_blocks; /* how many live blocks have the size of the example of overhead */
    wide_t small_limit, small_step; /* with which mixed sizes were simulated; see policy_t */
    bool realloc_overgrows; /* the simulation of realloc had to grow the heap exactly to gain */
    coalescing_t coalesces; /* this and the rest are as the probes found */
    bool malloc_no_split, shrink_no_split, growth_no_split, moves_last;
} waste_t;

/* Also completes the layout's extents. */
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
