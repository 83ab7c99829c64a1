#include "bestfit.h"

#include <stdlib.h>

#include "driver/os/util.h"

typedef struct {
    gaps_t gaps;
    size_t heap;
} simulation_t;

static span_t place_at(simulation_t *s, size_t start, size_t size)
{
    const span_t block = {start, start + size};
    gaps_take(&s->gaps, block);
    s->heap = larger_of(s->heap, block.end);
    return block;
}

static span_t allocate(simulation_t *s, size_t size)
{
    const span_t fit = gaps_best_fit(&s->gaps, size);
    const size_t wilderness = s->heap - span_size(gaps_at(&s->gaps, s->heap - 1));
    return place_at(s, span_size(fit) != 0 ? fit.start : wilderness, size);
}

static span_t resize(simulation_t *s, span_t old, size_t size)
{
    const size_t end = larger_of(old.end, gaps_at(&s->gaps, old.end).end);
    const bool stays = span_size(old) != 0 && (end - old.start >= size || end == s->heap);
    const span_t moved = stays || size == 0 ? (span_t){0, 0} : allocate(s, size);
    gaps_add(&s->gaps, old);
    return stays ? place_at(s, old.start, size) : moved;
}

size_t bestfit_heap_bytes(const layout_t *layout)
{
    const trace_t *const trace = layout->trace;
    simulation_t s = {.gaps = {.joins = {true, true}}, .heap = layout->base};
    span_t *const blocks = must_calloc(trace->handle_count, sizeof *blocks);
    for (size_t i = 0; i < layout->count; i++) {
        const op_t op = trace->ops[i];
        const size_t size = layout->extents[i].size;
        if (op.kind != OP_WRITE)
            blocks[op.handle] =
                resize(&s, blocks[op.handle],
                       smaller_of(size, probe_footprint(layout->behavior, op.size)));
    }
    gaps_clear(&s.gaps);
    free(blocks);
    return s.heap;
}
