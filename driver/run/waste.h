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

/* One request that shows a cause at work. */
typedef struct {
    size_t op;
    size_t needed;     /* the size of its block */
    size_t grown;      /* what the heap grew by */
    size_t free_bytes; /* in the whole heap, before it */
    span_t span;       /* the stretch that it wasted, or passed over */
    bool left_span;    /* that is where its own block lay before */
} instance_t;

typedef struct {
    size_t bytes;
    instance_t instance;
} finding_t;

/* The heap when it is largest, and of such moments when it is fullest. */
typedef struct {
    size_t op;
    size_t payload, overhead, between, top;
} split_t;

typedef struct {
    size_t heap_bytes;
    size_t peak_bytes, final_bytes; /* that are live */
    split_t split;
    finding_t findings[WASTE_KINDS]; /* their bytes add up to heap_bytes - peak_bytes */
    size_t needless_copies;          /* reallocs that moved a block with room to stay */
    size_t like_blocks;              /* how many live blocks share the overhead instance's size */
} waste_t;

/* Also completes the layout's extents. */
waste_t waste_find(layout_t *layout);

#endif
