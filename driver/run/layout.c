#include "layout.h"

#include <stdlib.h>

#include "driver/util.h"

/* A request for 0 bytes may have got NULL. */
static bool has_block(const layout_t *layout, size_t i)
{
    const op_t op = layout->trace->ops[i];
    return op.kind != OP_WRITE && op_leaves_block(op) &&
           layout->placements[i].offset < layout->placements[i].heap_bytes;
}

static void find_rooms(layout_t *layout)
{
    size_t *const made_by = layout_live_after(layout, 0);
    ordered_t live = {0}; /* payloads' offsets, and their ops */
    for (size_t i = 0; i < layout->count; i++) {
        const op_t op = layout->trace->ops[i];
        if (op.kind == OP_WRITE)
            continue;
        const size_t old = made_by[op.handle];
        if (old != NO_OP)
            ordered_remove(&live, (entry_t){layout->placements[old].offset, old});
        made_by[op.handle] = has_block(layout, i) ? i : NO_OP;
        if (made_by[op.handle] == NO_OP)
            continue;
        const size_t offset = layout->placements[i].offset;
        const around_t around = ordered_around(&live, offset);
        layout->extents[i].room = around.from != NULL ? around.from->key - offset : SIZE_MAX;
        if (around.below != NULL) {
            extent_t *const before = &layout->extents[around.below->tie];
            before->room = smaller_of(before->room, offset - around.below->key);
        }
        ordered_add(&live, (entry_t){offset, i});
    }
    ordered_clear(&live);
    free(made_by);
}

/* Sizes the blocks, and returns how far a block begins before its payload: as far as one that began
 * at its payload would reach past the break. */
static size_t find_sizes(layout_t *layout)
{
    size_t lead = 0;
    layout->base = smaller_of(layout_heap_bytes(layout), layout->habits->lowest);
    for (size_t i = 0; i < layout->count; i++) {
        if (!has_block(layout, i))
            continue;
        const placement_t placed = layout->placements[i];
        const uint32_t request = layout->trace->ops[i].size;
        extent_t *const extent = &layout->extents[i];
        extent->room = larger_of(extent->room, request);
        extent->size = smaller_of(probe_footprint(layout->habits, request), extent->room);
        lead = larger_of(lead, excess_of(placed.offset + extent->size, placed.heap_bytes));
        layout->base = smaller_of(layout->base, placed.offset);
    }
    return smaller_of(lead, smaller_of(layout->base, probe_footprint(layout->habits, 1)));
}

layout_t layout_find(const trace_t *trace, const plan_t *plan, const placement_t *placements,
                     size_t count)
{
    layout_t layout = {.trace = trace,
                       .placements = placements,
                       .count = count,
                       .habits = probe_habits(trace, plan),
                       .extents = must_calloc(trace->op_count, sizeof(extent_t))};
    find_rooms(&layout);
    const size_t lead = find_sizes(&layout);
    layout.base -= lead;
    for (size_t i = 0; i < count; i++)
        if (has_block(&layout, i)) {
            extent_t *const extent = &layout.extents[i];
            extent->start = placements[i].offset - lead;
            extent->size = smaller_of(extent->size, placements[i].heap_bytes - extent->start);
        }
    return layout;
}

void layout_free(layout_t *layout)
{
    free(layout->habits);
    free(layout->extents);
}

size_t *layout_live_after(const layout_t *layout, size_t count)
{
    size_t *const made_by = must_calloc(layout->trace->handle_count, sizeof *made_by);
    for (size_t handle = 0; handle < layout->trace->handle_count; handle++)
        made_by[handle] = NO_OP;
    for (size_t i = 0; i < count; i++)
        if (layout->trace->ops[i].kind != OP_WRITE)
            made_by[layout->trace->ops[i].handle] = has_block(layout, i) ? i : NO_OP;
    return made_by;
}

neighbours_t layout_neighbours(const layout_t *layout, size_t op, span_t span)
{
    const extent_t *const extents = layout->extents;
    neighbours_t around = {NO_OP, NO_OP, NO_OP};
    size_t *const made_by = layout_live_after(layout, 0);
    for (size_t i = 0; i < op; i++) {
        size_t *const made = &made_by[layout->trace->ops[i].handle];
        if (layout->trace->ops[i].kind == OP_WRITE)
            continue;
        if (*made != NO_OP && extents[*made].start < span.end &&
            extent_span(&extents[*made]).end > span.start)
            around.vacated = i;
        *made = has_block(layout, i) ? i : NO_OP;
    }
    for (size_t handle = 0; handle < layout->trace->handle_count; handle++) {
        const size_t made = made_by[handle];
        if (made == NO_OP)
            continue;
        const size_t start = extents[made].start;
        if (start < span.start && (around.before == NO_OP || start > extents[around.before].start))
            around.before = made;
        if (start >= span.end && (around.after == NO_OP || start < extents[around.after].start))
            around.after = made;
    }
    free(made_by);
    return around;
}
