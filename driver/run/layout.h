/* Where whole blocks lay. The driver sees only payloads, so it works the rest out from the
 * allocator's habits and from how close each payload ever came to the next. */
#ifndef DRIVER_LAYOUT_H
#define DRIVER_LAYOUT_H

#include "probe.h"

#define NO_OP SIZE_MAX

/* The block that an op left. All is 0 if it left none, or was no request. */
typedef struct {
    size_t start;
    size_t size; /* with its headers and padding */
    size_t room; /* the least distance to the next block in all its life */
    /* waste_find fills these in. */
    size_t slack;         /* an unsplit remainder behind it */
    bool needless_growth; /* the op grew the heap, to lasting cost, when it had room */
} extent_t;

typedef struct {
    const trace_t *trace;
    const placement_t *placements;
    size_t count; /* of the ops that were carried out: all, unless the allocator failed */
    habits_t *habits;
    extent_t *extents; /* for each op */
    size_t base;       /* bytes before the lowest place for a block */
} layout_t;

/* Probes the allocator. The layout points to the trace and the placements. */
layout_t layout_find(const trace_t *trace, const plan_t *plan, const placement_t *placements,
                     size_t count);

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

/* For each handle, the op that left its block as it is after the first `count` ops, or NO_OP. The
 * caller frees the array. */
size_t *layout_live_after(const layout_t *layout, size_t count);

/* Ops that show which blocks a stretch of the heap had to do with. Any may be NO_OP. */
typedef struct {
    size_t before, after; /* left the nearest live block on each side */
    size_t vacated;       /* was the last to free or move a block that lay in it */
} neighbours_t;

/* As they were just before `op`. */
neighbours_t layout_neighbours(const layout_t *layout, size_t op, span_t span);

#endif
