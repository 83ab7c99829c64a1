#include "changes.h"

#include "driver/os/util.h"

/* Any change alters the heap's size a little by chance, so a saving counts only if it is at least
 * this percentage of the heap. SMALL_PERCENT is used if the real allocator's behaviour also
 * supports the advice. */
enum { SMALL_PERCENT = 1, CLEAR_PERCENT = 5 };

/* The range of values tried for policy_t's small_limit. The heap must grow by enough for many small
 * requests, or small and large blocks would still end up next to each other. */
enum { LOWEST_LIMIT = 16, HIGHEST_LIMIT = 1024, SMALL_PER_STEP = 64, MIN_STEP = 4096 };

/* Moves up to `bytes` from one finding to another. Returns how many could not be moved. */
static size_t move_bytes(waste_t *waste, waste_kind_t from, waste_kind_t to, size_t bytes)
{
    const size_t moved = smaller_of(bytes, (size_t)waste->findings[from].bytes);
    waste->findings[from].bytes -= moved;
    waste->findings[to].bytes += moved;
    return bytes - moved;
}

static bool is_significant(const waste_t *waste, size_t saved, unsigned percent)
{
    return 100 * (wide_t)saved >= percent * waste->heap_bytes;
}

/* The heap's size without the kinds of waste that the simulation never has. */
static size_t comparable_heap(const waste_t *waste)
{
    const finding_t *const all = waste->findings;
    return (size_t)(waste->heap_bytes - all[WASTE_NO_SPLIT].bytes - all[WASTE_NO_MERGE].bytes -
                    all[WASTE_MISSED_FIT].bytes - all[WASTE_NO_REUSE].bytes);
}

/* A copy also wastes bytes later: it leaves a hole, and it grows the heap by a whole block. If that
 * leaves free space after the block, a small block may be placed there and force another copy. */
static void try_resizing_in_place(const layout_t *layout, policy_t policy, size_t heap,
                                  waste_t *waste)
{
    finding_t *const finding = &waste->findings[WASTE_REALLOC];
    policy.moves_with_room = policy.moves_last = false;
    const size_t in_place = bestfit_heap_bytes(layout, policy);
    policy.exact_for_realloc = true;
    const size_t exact = bestfit_heap_bytes(layout, policy);
    waste->realloc_overgrows =
        is_significant(waste, excess_of(smaller_of(heap, in_place), exact), CLEAR_PERCENT);
    const size_t simulated = waste->realloc_overgrows ? exact : in_place;
    const size_t saved = excess_of(heap, simulated);
    finding->simulated_bytes = simulated;
    if (!is_significant(waste, saved, SMALL_PERCENT))
        return;
    const size_t more = excess_of(saved, (size_t)finding->bytes);
    move_bytes(waste, WASTE_GROWTH, WASTE_REALLOC,
               move_bytes(waste, WASTE_FRAGMENTATION, WASTE_REALLOC, more));
}

static void try_counting_the_top(const layout_t *layout, policy_t policy, size_t heap,
                                 waste_t *waste)
{
    policy.first_heap = 0;
    policy.exact_after_top = true;
    const size_t simulated = bestfit_heap_bytes(layout, policy);
    finding_t *const finding = &waste->findings[WASTE_GROWTH];
    const size_t more = excess_of(heap, simulated + (size_t)finding->bytes);
    if (!is_significant(waste, more, CLEAR_PERCENT))
        return;
    finding->simulated_bytes = simulated;
    move_bytes(waste, WASTE_FRAGMENTATION, WASTE_GROWTH, more);
}

/* Whether at least CLEAR_PERCENT of the blocks are on each side of the size limit. */
static bool divides_blocks(const layout_t *layout, size_t limit)
{
    wide_t small = 0;
    wide_t all = 0;
    for (size_t i = 0; i < layout->count; i++)
        if (layout->extents[i].size != 0) {
            small += layout->trace->ops[i].size <= limit;
            all++;
        }
    return 100 * small >= CLEAR_PERCENT * all && 100 * (all - small) >= CLEAR_PERCENT * all;
}

static void try_keeping_sizes_apart(const layout_t *layout, policy_t policy, size_t heap,
                                    waste_t *waste)
{
    const size_t own_step = policy.step;
    size_t least = heap;
    for (size_t limit = LOWEST_LIMIT; limit <= HIGHEST_LIMIT; limit *= 2) {
        if (!divides_blocks(layout, limit))
            continue;
        policy.small_limit = limit;
        policy.step = larger_of(own_step, larger_of(MIN_STEP, SMALL_PER_STEP * limit));
        const size_t simulated = bestfit_heap_bytes(layout, policy);
        if (!is_significant(waste, excess_of(least, simulated), CLEAR_PERCENT))
            continue;
        least = simulated;
        waste->findings[WASTE_MIXED_SIZES].simulated_bytes = simulated;
        waste->small_limit = limit;
        waste->small_step = policy.step;
    }
    move_bytes(waste, WASTE_FRAGMENTATION, WASTE_MIXED_SIZES, heap - least);
}

void changes_try(const layout_t *layout, policy_t own, waste_t *waste)
{
    finding_t *const fragmentation = &waste->findings[WASTE_FRAGMENTATION];
    if (fragmentation->bytes == 0 && waste->needless_copies == 0)
        return;
    const size_t best_fit = bestfit_heap_bytes(layout, own);
    const size_t saved = excess_of(comparable_heap(waste), best_fit);
    /* The size that the other changes must beat. */
    const size_t heap = comparable_heap(waste) - saved;
    fragmentation->simulated_bytes = waste->findings[WASTE_POOR_FIT].simulated_bytes = best_fit;
    if (waste->needless_copies != 0 || waste->findings[WASTE_REALLOC].grown != 0)
        try_resizing_in_place(layout, own, heap, waste);
    if (waste->poor_fits != 0 && is_significant(waste, saved, SMALL_PERCENT))
        move_bytes(waste, WASTE_FRAGMENTATION, WASTE_POOR_FIT, saved);
    if (is_significant(waste, (size_t)fragmentation->bytes, CLEAR_PERCENT))
        try_keeping_sizes_apart(layout, own, heap, waste);
    if (own.ignores_top && is_significant(waste, (size_t)fragmentation->bytes, CLEAR_PERCENT))
        try_counting_the_top(layout, own, heap, waste);
}
