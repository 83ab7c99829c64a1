#include "bestfit.h"

#include <stdlib.h>

#include "driver/os/util.h"

typedef struct {
    policy_t policy;
    gaps_t gaps;
    size_t heap;
} simulation_t;

static void grow_to(simulation_t *s, size_t heap)
{
    gaps_add(&s->gaps, (span_t){s->heap, heap});
    s->heap = larger_of(s->heap, heap);
}

static span_t place_at(simulation_t *s, size_t start, size_t size)
{
    const span_t block = {start, start + size};
    grow_to(s, block.end);
    gaps_take(&s->gaps, block);
    return block;
}

/* Grows the heap, and returns the free block at its end, which then has at least `size` bytes. */
static span_t extend(simulation_t *s, size_t size, bool for_realloc)
{
    const policy_t *const policy = &s->policy;
    const size_t top = span_size(gaps_at(&s->gaps, s->heap - 1));
    const bool exact =
        (policy->exact_after_top && top != 0) || (policy->exact_for_realloc && for_realloc);
    const size_t usual = larger_of(policy->ignores_top ? size : size - top, policy->step);
    grow_to(s, s->heap + (exact ? size - top : usual));
    return gaps_at(&s->gaps, s->heap - 1);
}

static span_t allocate(simulation_t *s, size_t size, uint32_t request, bool for_realloc)
{
    span_t fit = gaps_best_fit(&s->gaps, size);
    if (span_size(fit) == 0)
        fit = extend(s, size, for_realloc);
    const bool takes_end = s->policy.small_limit != 0 && request > s->policy.small_limit;
    return place_at(s, takes_end ? fit.end - size : fit.start, size);
}

static bool resizes_in_place(const simulation_t *s, span_t old, size_t size)
{
    const size_t end = larger_of(old.end, gaps_at(&s->gaps, old.end).end);
    if (span_size(old) == 0 || size == 0)
        return false;
    if (end - old.start >= size)
        return !s->policy.moves_with_room;
    return end == s->heap && !s->policy.moves_last;
}

/* Simulates any request. For a malloc, `old` is empty. For a free, `size` is 0. */
static span_t resize(simulation_t *s, span_t old, size_t size, uint32_t request)
{
    const bool in_place = resizes_in_place(s, old, size);
    const span_t moved =
        in_place || size == 0 ? (span_t){0, 0} : allocate(s, size, request, span_size(old) != 0);
    gaps_add(&s->gaps, old);
    return in_place ? place_at(s, old.start, size) : moved;
}

size_t bestfit_heap_bytes(const layout_t *layout, policy_t policy)
{
    const trace_t *const trace = layout->trace;
    simulation_t s = {.policy = policy, .gaps = {.coalesces = {true, true}}, .heap = layout->base};
    span_t *const blocks = must_calloc(trace->handle_count, sizeof *blocks);
    grow_to(&s, policy.first_heap);
    for (size_t i = 0; i < layout->count; i++) {
        const op_t op = trace->ops[i];
        if (op.kind == OP_WRITE)
            continue;
        const size_t size =
            smaller_of(layout->extents[i].size, probe_footprint(layout->behavior, op.size));
        blocks[op.handle] = resize(&s, blocks[op.handle], size, op.size);
    }
    gaps_clear(&s.gaps);
    free(blocks);
    return s.heap;
}
