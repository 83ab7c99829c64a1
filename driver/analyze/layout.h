/* Works out where the whole blocks of a trace were in the heap. The driver sees only payloads, so
 * it infers the blocks from the probes, and from the smallest distance between each payload and the
 * next. */
#ifndef DRIVER_LAYOUT_H
#define DRIVER_LAYOUT_H

#include "probe.h"

#define NO_OP SIZE_MAX

/* The block that an op allocated or resized. Its size is 0 if there is none, as for a free. */
typedef struct {
    size_t replaces; /* the op that made the block which this op frees or resizes, or NO_OP */
    size_t until;    /* the op that frees or resizes this block, or NO_OP */
    size_t start;
    size_t size; /* with its headers and padding */
    size_t room; /* the smallest distance to the next payload while it was live */
    /* waste_find fills these in. */
    size_t slack;         /* the bytes after it that were not split off */
    bool needless_growth; /* the op grew a heap that had room, which lowered the utilization */
} extent_t;

typedef struct {
    const trace_t *trace;
    placement_t *placements;
    size_t count; /* how many ops ran: all of them, unless the allocator failed */
    behavior_t *behavior;
    extent_t *extents; /* for each op */
    size_t base;       /* the bytes at the heap's start that no block uses */
} layout_t;

/* Runs the trace's first pass again to record where its blocks go, and probes the allocator. The
 * layout keeps a pointer to the trace. */
layout_t layout_find(const trace_t *trace, const plan_t *plan);

void layout_free(layout_t *layout);

static inline span_t extent_span(const extent_t *extent)
{
    return (span_t){extent->start, extent->start + extent->size + extent->slack};
}

static inline span_t layout_payload(const layout_t *layout, size_t op)
{
    const size_t offset = layout->placements[op].offset;
    return (span_t){offset, offset + layout->trace->ops[op].size};
}

static inline size_t layout_heap_bytes(const layout_t *layout)
{
    return layout->count != 0 ? layout->placements[layout->count - 1].heap_bytes : 0;
}

/* Whether the block of `op` is live just before the op `now`. */
static inline bool layout_is_live(const layout_t *layout, size_t op, size_t now)
{
    return op < now && layout->extents[op].size != 0 && layout->extents[op].until >= now;
}

/* The ops that made the nearest live block on each side of a span, or NO_OP. */
typedef struct {
    size_t before, after;
} nearest_t;

/* The nearest live blocks just before the op `now`. */
nearest_t layout_nearest(const layout_t *layout, size_t now, span_t span);

/* The requests for the blocks in and around a span of the heap. A missing request has line 0. */
typedef struct {
    request_t before, after; /* the requests that made the nearest live block on each side */
    request_t vacated;       /* the last request that freed or moved a block in the span */
} neighbours_t;

/* The span's neighbours just before the op `now`. */
neighbours_t layout_neighbours(const layout_t *layout, size_t now, span_t span);

#endif
