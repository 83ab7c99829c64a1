/* The trace is replayed on a model of the allocator's free blocks, which splits and merges as the
 * probes saw the allocator do. The heap's excess is its size less the most that live blocks have
 * yet taken. Each time the heap grows, any rise in the excess is charged to the reason why the free
 * space of that moment did not serve. When a higher peak uses excess up, the latest charges are
 * refunded. What stands at the end is what the score paid for. */
#include "waste.h"

#include <stdlib.h>

#include "bestfit.h"
#include "driver/os/util.h"

/* One request that shows a cause at work; finding_t says what the fields are. */
typedef struct {
    size_t op, needed, grown, free_bytes;
    span_t span;
    bool left_span;
} instance_t;

typedef struct {
    waste_kind_t kind;
    size_t bytes;
    size_t op;  /* that grew the heap */
    bool clear; /* its instance leaves no doubt of the cause */
    instance_t instance;
} charge_t;

typedef struct {
    layout_t *layout;
    waste_t *waste;
    instance_t instances[WASTE_KINDS];
    gaps_t blocks; /* the allocator's free blocks */
    gaps_t joined; /* what they would be if it merged on both sides; kept only if it does not */
    gaps_t fresh;  /* what no block has ever covered */
    size_t heap;
    size_t payload, taken, slack; /* of the live blocks */
    size_t most_taken, fullest_op;
    size_t stays; /* reallocs that grew a block where it lay */
    size_t worst_slack_op;
    instance_t last_growth;
    charge_t *charges;
    size_t charge_count, charged;
} model_t;

static bool merges_fully(const model_t *m)
{
    return m->blocks.joins.before && m->blocks.joins.after;
}

static void give(model_t *m, span_t span)
{
    gaps_add(&m->blocks, span);
    if (!merges_fully(m))
        gaps_add(&m->joined, span);
}

static void take(model_t *m, span_t span)
{
    gaps_take(&m->blocks, span);
    gaps_take(&m->joined, span);
    gaps_take(&m->fresh, span);
}

/* ---- Charges ---- */

static void settle(model_t *m, size_t excess, charge_t charge)
{
    while (m->charged > excess) {
        charge_t *const last = &m->charges[m->charge_count - 1];
        const size_t refund = smaller_of(last->bytes, m->charged - excess);
        last->bytes -= refund;
        m->charged -= refund;
        m->charge_count -= last->bytes == 0;
    }
    charge.bytes = excess - m->charged;
    m->charged = excess;
    if (charge.bytes != 0)
        m->charges[m->charge_count++] = charge;
}

/* ---- One request ---- */

/* The block and the free one behind it, if that is room enough or ends the heap. */
static span_t room_to_stay(const model_t *m, const extent_t *old, size_t needed)
{
    span_t room = extent_span(old);
    room.end = larger_of(room.end, gaps_at(&m->blocks, room.end).end);
    return span_size(room) >= needed || room.end == m->heap ? room : (span_t){0, 0};
}

/* Why the heap had to grow, going by the heap as it was before. `moved` is a block that realloc
 * moved, or NULL, and `stay` the room that it had where it lay. */
static charge_t blame(const model_t *m, instance_t instance, const extent_t *moved, span_t stay)
{
    const span_t fit = gaps_best_fit(&m->blocks, instance.needed);
    const span_t joined_fit = gaps_best_fit(&m->joined, instance.needed);
    const span_t top = gaps_at(&m->blocks, m->heap - 1);
    waste_kind_t kind = WASTE_FRAGMENTATION;
    instance.span = gaps_largest(&m->blocks);
    if (m->slack > m->blocks.bytes) {
        kind = WASTE_NO_SPLIT;
    } else if (span_size(fit) == 0 && span_size(joined_fit) != 0) {
        kind = WASTE_NO_MERGE;
        instance.span = joined_fit;
    } else if (span_size(stay) != 0) {
        kind = WASTE_REALLOC;
        instance.span = stay;
    } else if (span_size(fit) != 0) {
        kind = WASTE_MISSED_FIT;
        instance.span = fit;
    } else if (moved != NULL && m->waste->needless_copies > m->stays) {
        kind = WASTE_REALLOC; /* the holes are those that its earlier copies left */
        instance = m->instances[WASTE_REALLOC];
    } else if (moved != NULL && moved->size > m->blocks.bytes) {
        instance.span = extent_span(moved);
        instance.left_span = true;
    } else if (2 * span_size(top) >= m->blocks.bytes) {
        kind = WASTE_GROWTH;
        instance.span = top;
    }
    /* A stretch that has never held a block may be the allocator's own table. */
    const bool was_used = span_size(gaps_at(&m->fresh, (fit.start + fit.end) / 2)) == 0;
    const bool clear = kind == WASTE_MISSED_FIT ? was_used : instance.free_bytes >= instance.needed;
    return (charge_t){.kind = kind, .clear = clear && kind != WASTE_GROWTH, .instance = instance};
}

/* Adds to a new block the rest of its free block, if the allocator would have left that in it. */
static void keep_remainder(const model_t *m, extent_t *new, const extent_t *old)
{
    const behavior_t *const behavior = m->layout->behavior;
    const size_t end = new->start + new->size;
    const span_t host = gaps_at(&m->blocks, end);
    if (host.start >= end || span_size(host) == 0)
        return;
    const size_t rest = host.end - end;
    const size_t unused = new->room - new->size;
    if (rest < probe_footprint(behavior, 1)) {
        new->size += smaller_of(rest, unused); /* it is too small for a block */
    } else if (old == NULL || old->start != new->start) {
        if (rest <= smaller_of(behavior->unsplit, unused))
            new->slack = rest;
    } else if (end <= extent_span(old).end) {
        if (behavior->shrink_keeps)
            new->slack = smaller_of(extent_span(old).end - end, unused);
    } else if (behavior->growth_keeps && rest <= unused) {
        new->slack = rest;
    }
}

static void vacate(model_t *m, size_t op)
{
    const extent_t *const old = &m->layout->extents[op];
    give(m, extent_span(old));
    m->payload -= m->layout->trace->ops[op].size;
    m->taken -= old->size;
    m->slack -= old->slack;
}

static void occupy(model_t *m, size_t op, const extent_t *old)
{
    extent_t *const new = &m->layout->extents[op];
    keep_remainder(m, new, old);
    take(m, extent_span(new));
    m->payload += m->layout->trace->ops[op].size;
    m->taken += new->size;
    m->slack += new->slack;
    if (new->slack > m->layout->extents[m->worst_slack_op].slack)
        m->worst_slack_op = op;
}

static void grow(model_t *m, size_t heap)
{
    const span_t added = {m->heap, heap};
    give(m, added);
    gaps_add(&m->fresh, added);
    m->heap = heap;
}

static void note_peaks(model_t *m, size_t op, bool grew)
{
    waste_t *const waste = m->waste;
    waste->peak_bytes = larger_of((size_t)waste->peak_bytes, m->payload);
    if (m->taken > m->most_taken) {
        m->most_taken = m->taken;
        m->fullest_op = op;
    }
    if (grew || m->payload > waste->split.payload) {
        const size_t top =
            span_size(gaps_at(merges_fully(m) ? &m->blocks : &m->joined, m->heap - 1));
        const size_t between = m->blocks.bytes - top;
        waste->split =
            (split_t){m->payload, excess_of(m->heap, m->payload + between + top), between, top};
    }
}

static void follow(model_t *m, size_t i)
{
    layout_t *const layout = m->layout;
    const op_t op = layout->trace->ops[i];
    const size_t old_op = layout->extents[i].replaces;
    const extent_t *const old = old_op != NO_OP ? &layout->extents[old_op] : NULL;
    extent_t *const new = layout->extents[i].size != 0 ? &layout->extents[i] : NULL;
    const bool moved = old != NULL && new != NULL && old->start != new->start;
    instance_t instance = {.op = i,
                           .needed = new != NULL ? probe_footprint(layout->behavior, op.size) : 0,
                           .grown = excess_of(layout->placements[i].heap_bytes, m->heap),
                           .free_bytes = m->blocks.bytes};

    const span_t stay = moved ? room_to_stay(m, old, instance.needed) : (span_t){0, 0};
    if (span_size(stay) != 0 && m->waste->needless_copies++ == 0) {
        m->instances[WASTE_REALLOC] = instance;
        m->instances[WASTE_REALLOC].span = stay;
    }
    m->stays +=
        old != NULL && new != NULL && !moved &&new->size > extent_span(old).end - old->start;

    /* Only the new bytes that the block lies on are this request's doing. */
    const size_t used = new != NULL ? excess_of(new->start + new->size, m->heap) : 0;
    const size_t heap_used = m->heap + smaller_of(used, layout->extents[i].size);
    charge_t charge = {.kind = WASTE_GROWTH, .instance = instance};
    if (instance.grown != 0) {
        if (used != 0)
            charge = blame(m, instance, moved ? old : NULL, stay);
        m->last_growth = instance;
        grow(m, layout->placements[i].heap_bytes);
    }

    if (old != NULL && !moved)
        vacate(m, old_op);
    if (new != NULL)
        occupy(m, i, old);
    if (moved) { /* it may have slid into its own old place */
        vacate(m, old_op);
        take(m, extent_span(new));
    }
    note_peaks(m, i, instance.grown != 0 || i == 0);
    charge.op = i;
    if (instance.grown != 0)
        settle(m, excess_of(heap_used, layout->base + m->most_taken), charge);
}

/* ---- The findings ---- */

/* The instance is a block of the size that loses most, over all the blocks of the fullest heap. */
static void find_overhead(model_t *m)
{
    const layout_t *const layout = m->layout;
    ordered_t by_request = {0};
    for (size_t i = 0; i < layout->count; i++)
        if (layout_is_live(layout, i, m->fullest_op + 1))
            ordered_add(&by_request, (entry_t){layout->trace->ops[i].size, i});

    size_t most = 0;
    for (const entry_t *entry; (entry = ordered_around(&by_request, 0).from) != NULL;) {
        const entry_t first = *entry;
        size_t count = 0;
        size_t lost = 0;
        for (; entry != NULL && entry->key == first.key; count++) {
            lost += excess_of(layout->extents[entry->tie].size, first.key);
            ordered_remove(&by_request, *entry);
            entry = ordered_around(&by_request, 0).from;
        }
        if (lost >= most) {
            most = lost;
            m->waste->like_blocks = count;
            m->instances[WASTE_OVERHEAD] =
                (instance_t){.op = first.tie, .needed = layout->extents[first.tie].size};
        }
    }
    ordered_clear(&by_request);
}

/* Whether `a` shows its cause better than `b`, which may be absent. */
static bool is_clearer(const charge_t *a, const charge_t *b)
{
    return b == NULL || (a->clear != b->clear ? a->clear : a->bytes > b->bytes);
}

static void total_charges(model_t *m)
{
    waste_t *const waste = m->waste;
    const size_t all = excess_of(m->heap, (size_t)waste->peak_bytes);
    const size_t excess = smaller_of(all, excess_of(m->heap, m->layout->base + m->most_taken));
    waste->findings[WASTE_OVERHEAD].bytes = all - excess;
    find_overhead(m);

    /* What the last growth left unused is its own fault, whatever made the heap grow. */
    charge_t unused = {.kind = WASTE_GROWTH, .op = m->last_growth.op, .instance = m->last_growth};
    const span_t fresh = gaps_largest(&m->fresh);
    if (fresh.end > m->heap - m->last_growth.grown)
        unused.instance.span = fresh;
    charge_t rest = unused;
    if (m->slack > m->blocks.bytes || m->layout->extents[m->last_growth.op].slack != 0)
        rest.kind = WASTE_NO_SPLIT;
    settle(m, excess_of(excess, span_size(unused.instance.span)), rest);
    settle(m, excess, unused);

    const charge_t *clearest[WASTE_KINDS] = {NULL};
    for (const charge_t *charge = m->charges; charge < m->charges + m->charge_count; charge++) {
        waste->findings[charge->kind].bytes += charge->bytes;
        if (charge->kind != WASTE_FRAGMENTATION && charge->kind != WASTE_GROWTH)
            m->layout->extents[charge->op].needless_growth = true;
        if (is_clearer(charge, clearest[charge->kind])) {
            clearest[charge->kind] = charge;
            m->instances[charge->kind] = charge->instance;
        }
    }
    const extent_t *const worst = &m->layout->extents[m->worst_slack_op];
    m->instances[WASTE_NO_SPLIT] =
        (instance_t){.op = m->worst_slack_op, .needed = worst->size, .span = extent_span(worst)};
}

static finding_t describe(const layout_t *layout, instance_t instance, wide_t bytes)
{
    return (finding_t){.bytes = bytes,
                       .request = trace_request(layout->trace, instance.op),
                       .is_first = instance.op == 0,
                       .left_span = instance.left_span,
                       .needed = instance.needed,
                       .grown = instance.grown,
                       .free_bytes = instance.free_bytes,
                       .start = instance.span.start,
                       .size = span_size(instance.span),
                       .neighbours = layout_neighbours(layout, instance.op, instance.span)};
}

waste_t waste_find(layout_t *layout)
{
    waste_t waste = {.heap_bytes = layout_heap_bytes(layout),
                     .base = layout->base,
                     .joins = layout->behavior->joins,
                     .malloc_keeps = layout->behavior->unsplit != 0,
                     .shrink_keeps = layout->behavior->shrink_keeps,
                     .growth_keeps = layout->behavior->growth_keeps};
    size_t growths = 1;
    for (size_t i = 1; i < layout->count; i++)
        growths += layout->placements[i].heap_bytes != layout->placements[i - 1].heap_bytes;
    model_t m = {.layout = layout,
                 .waste = &waste,
                 .blocks = {.joins = layout->behavior->joins},
                 .joined = {.joins = {true, true}},
                 .fresh = {.joins = {true, true}},
                 .heap = layout->base,
                 .charges = must_calloc(growths + 2, sizeof(charge_t))};
    for (size_t i = 0; i < layout->count; i++)
        if (layout->trace->ops[i].kind != OP_WRITE)
            follow(&m, i);
    total_charges(&m);
    for (waste_kind_t kind = 0; kind < WASTE_KINDS; kind++)
        waste.findings[kind] = describe(layout, m.instances[kind], waste.findings[kind].bytes);
    if (waste.findings[WASTE_FRAGMENTATION].bytes != 0)
        waste.best_fit_bytes = bestfit_heap_bytes(layout);
    waste.final_bytes = m.payload;
    gaps_clear(&m.blocks);
    gaps_clear(&m.joined);
    gaps_clear(&m.fresh);
    free(m.charges);
    return waste;
}
