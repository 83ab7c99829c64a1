/* Finds the cause of every byte by which a heap exceeds its trace's peak. */
#ifndef DRIVER_WASTE_H
#define DRIVER_WASTE_H

#include "layout.h"

typedef enum {
    WASTE_OVERHEAD,
    WASTE_NO_SPLIT,
    WASTE_NO_MERGE,
    WASTE_MISSED_FIT,
    WASTE_GROWTH,
    WASTE_REALLOC,
    WASTE_FRAGMENTATION,
    WASTE_KINDS
} waste_kind_t;

/* What a cause wasted, and one request that shows it at work. */
typedef struct {
    wide_t bytes;
    request_t request;
    bool is_first;           /* of the trace */
    bool left_span;          /* the stretch below is where its own block lay before */
    wide_t needed;           /* the size of its block */
    wide_t grown;            /* what the heap grew by */
    wide_t free_bytes;       /* in the whole heap, before it */
    wide_t start, size;      /* of the stretch that it wasted, or passed over */
    neighbours_t neighbours; /* of that stretch */
} finding_t;

/* The heap when it is largest, and of such moments when it is fullest. */
typedef struct {
    wide_t payload, overhead, between, top;
} split_t;

typedef struct {
    wide_t heap_bytes;
    wide_t peak_bytes, final_bytes; /* that are live */
    split_t split;
    finding_t findings[WASTE_KINDS]; /* their bytes add up to heap_bytes - peak_bytes */
    wide_t base;                     /* bytes before the lowest place for a block */
    wide_t needless_copies;          /* reallocs that moved a block with room to stay */
    wide_t like_blocks;              /* how many live blocks share the overhead instance's size */
    wide_t best_fit_bytes;           /* the heap of a plain best fit, if there is fragmentation */
    joins_t joins;                   /* this and the rest are as the probes found */
    bool malloc_keeps, shrink_keeps, growth_keeps;
} waste_t;

/* Also completes the layout's extents. */
waste_t waste_find(layout_t *layout);

#endif
