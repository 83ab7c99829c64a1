#include "layout.h"

#include <stdlib.h>

#include "driver/replay/replay.h"
#include "driver/replay/sandbox.h"

/* Whether op `i` made a block. A request for 0 bytes may have returned NULL. */
static bool has_block(const layout_t *layout, size_t i)
{
    const op_t op = layout->trace->ops[i];
    return op.kind != OP_WRITE && op_leaves_block(op) &&
           layout->placements[i].offset < layout->placements[i].heap_bytes;
}

/* Sets `replaces` and `until` in each extent, so that later loops do not have to track handles. */
static void link_ops(layout_t *layout)
{
    const trace_t *const trace = layout->trace;
    size_t *const latest = must_calloc(trace->handle_count, sizeof *latest);
    for (size_t handle = 0; handle < trace->handle_count; handle++)
        latest[handle] = NO_OP;
    for (size_t i = 0; i < layout->count; i++) {
        const op_t op = trace->ops[i];
        layout->extents[i] = (extent_t){.replaces = NO_OP, .until = NO_OP};
        if (op.kind == OP_WRITE)
            continue;
        layout->extents[i].replaces = latest[op.handle];
        if (latest[op.handle] != NO_OP)
            layout->extents[latest[op.handle]].until = i;
        latest[op.handle] = has_block(layout, i) ? i : NO_OP;
    }
    free(latest);
}

static void find_rooms(layout_t *layout)
{
    ordered_t live = {0}; /* the key is a payload's offset, and the tie is its op */
    for (size_t i = 0; i < layout->count; i++) {
        const size_t old = layout->extents[i].replaces;
        if (old != NO_OP)
            ordered_remove(&live, (entry_t){layout->placements[old].offset, old});
        if (!has_block(layout, i))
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
}

/* Finds each block's size. Returns how many bytes of a block come before its payload, which is
 * taken to be the smallest number that keeps every block inside the heap. */
static size_t find_sizes(layout_t *layout)
{
    size_t lead = 0;
    layout->base = smaller_of(layout_heap_bytes(layout), layout->behavior->lowest);
    for (size_t i = 0; i < layout->count; i++) {
        if (!has_block(layout, i))
            continue;
        const placement_t placed = layout->placements[i];
        const uint32_t request = layout->trace->ops[i].size;
        extent_t *const extent = &layout->extents[i];
        extent->room = larger_of(extent->room, request);
        extent->size = smaller_of(probe_footprint(layout->behavior, request), extent->room);
        lead = larger_of(lead, excess_of(placed.offset + extent->size, placed.heap_bytes));
        layout->base = smaller_of(layout->base, placed.offset);
    }
    return smaller_of(lead, smaller_of(layout->base, probe_footprint(layout->behavior, 1)));
}

layout_t layout_find(const trace_t *trace, const plan_t *plan)
{
    placement_t *const placements = sandbox_share(trace->op_count * sizeof *placements);
    plan_t recording = *plan;
    recording.placements = placements;
    recording.last_pass = PASS_FIRST;
    const size_t count = replay_trace(trace, &recording).placed;
    layout_t layout = {.trace = trace,
                       .placements = placements,
                       .count = count,
                       .behavior = probe_behavior(trace, plan),
                       .extents = must_calloc(trace->op_count, sizeof(extent_t))};
    link_ops(&layout);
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
    free(layout->behavior);
    free(layout->extents);
    sandbox_unshare(layout->placements, layout->trace->op_count * sizeof(placement_t));
}

static request_t request_of(const layout_t *layout, size_t op)
{
    return op != NO_OP ? trace_request(layout->trace, op) : (request_t){0};
}

nearest_t layout_nearest(const layout_t *layout, size_t now, span_t span)
{
    const extent_t *const extents = layout->extents;
    size_t before = NO_OP;
    size_t after = NO_OP;
    for (size_t i = 0; i < now; i++) {
        if (!layout_is_live(layout, i, now))
            continue;
        const size_t start = extents[i].start;
        if (start < span.start && (before == NO_OP || start > extents[before].start))
            before = i;
        if (start >= span.end && (after == NO_OP || start < extents[after].start))
            after = i;
    }
    return (nearest_t){before, after};
}

neighbours_t layout_neighbours(const layout_t *layout, size_t now, span_t span)
{
    const extent_t *const extents = layout->extents;
    size_t vacated = NO_OP;
    for (size_t i = 0; i < now; i++) {
        const size_t old = extents[i].replaces;
        if (old != NO_OP && extents[old].start < span.end &&
            extent_span(&extents[old]).end > span.start)
            vacated = i;
    }
    const nearest_t nearest = layout_nearest(layout, now, span);
    return (neighbours_t){request_of(layout, nearest.before), request_of(layout, nearest.after),
                          request_of(layout, vacated)};
}
