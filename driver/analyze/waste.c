/* The trace is replayed on a model of the allocator's free blocks, which splits and coalesces in
 * the way that the probes showed. The heap's "excess" is its size minus the largest total size of
 * the live blocks so far. Each time the heap grows, any increase in the excess is charged to the
 * reason why the free space was not used. When a higher peak uses some of the excess, the latest
 * charges are cancelled. The charges that remain at the end are the findings. */
#include "waste.h"

#include <stdlib.h>

#include "changes.h"
#include "driver/os/util.h"

/* One request that is an example of a cause; finding_t says what the fields are. */
typedef struct {
    size_t op, needed, grown, free_bytes, free_blocks, top, chosen;
    span_t span;
    bool span_is_old_block;
} instance_t;

typedef struct {
    waste_kind_t kind;
    size_t bytes;
    size_t op;  /* the op that grew the heap */
    bool clear; /* `instance` is an unambiguous example of the cause */
    instance_t instance;
} charge_t;

typedef struct {
    layout_t *layout;
    waste_t *waste;
    instance_t instances[WASTE_KINDS];
    gaps_t blocks; /* the allocator's free blocks */
    /* The free blocks with full coalescing; kept only if the allocator lacks that. */
    gaps_t coalesced;
    gaps_t untouched; /* the space that no block has ever used */
    size_t heap;
    /* Totals for the live blocks: payloads, whole blocks, and slack. */
    size_t payload, taken, slack;
    size_t most_taken, fullest_op;
    size_t in_place_growths; /* reallocs that grew a block in place */
    size_t in_place_at_end;  /* those of them that also grew the heap */
    bool reused;             /* a freed block's space has been reused */
    size_t poor_fits;        /* requests so far that did not take the best fit */
    instance_t poorest_fit;  /* the one of them that was furthest from the best fit */
    policy_t policy;         /* the allocator's policy, as seen in the trace so far */
    size_t worst_slack_op;
    instance_t last_growth;
    /* The request that last grew the heap would have fitted without growing it. */
    bool last_growth_unneeded;
    charge_t *charges;
    size_t charge_count, charged;
} model_t;

static bool coalesces_fully(const model_t *m)
{
    return m->blocks.coalesces.before && m->blocks.coalesces.after;
}

static void mark_free(model_t *m, span_t span)
{
    gaps_add(&m->blocks, span);
    if (!coalesces_fully(m))
        gaps_add(&m->coalesced, span);
}

static void mark_used(model_t *m, span_t span)
{
    gaps_take(&m->blocks, span);
    gaps_take(&m->coalesced, span);
    gaps_take(&m->untouched, span);
}

/* ---- Charges ---- */

static void update_charges(model_t *m, size_t excess, charge_t charge)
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

static bool overlap(const extent_t *a, const extent_t *b)
{
    return a->start < b->start + b->size && b->start < a->start + a->size;
}

/* The span of the block and the next free block, if it is large enough or is at the heap's end.
 * Otherwise an empty span. */
static span_t room_to_stay(const model_t *m, const extent_t *old, size_t needed)
{
    span_t room = extent_span(old);
    room.end = larger_of(room.end, gaps_at(&m->blocks, room.end).end);
    return span_size(room) >= needed || room.end == m->heap ? room : (span_t){0, 0};
}

static bool has_held_a_block(const model_t *m, size_t offset)
{
    return span_size(gaps_at(&m->untouched, offset)) == 0;
}

static bool never_reuses(const model_t *m)
{
    return m->layout->behavior->never_reuses && !m->reused && m->waste->freed_blocks != 0;
}

/* Decides why the heap grew, from its state before the request. `old` is the block that a realloc
 * resized, or NULL. If that block moved, `stay` is the result of room_to_stay. */
static charge_t find_growth_cause(const model_t *m, instance_t instance, const extent_t *old,
                                  span_t stay)
{
    /* A block that grows in place does not need to search for a fit. */
    const bool in_place = old != NULL && overlap(old, &m->layout->extents[instance.op]);
    const extent_t *const moved = in_place ? NULL : old;
    const size_t wanted = in_place ? SIZE_MAX : instance.needed;
    const span_t fit = gaps_best_fit(&m->blocks, wanted);
    const span_t coalesced_fit = gaps_best_fit(&m->coalesced, wanted);
    const span_t top = gaps_at(&m->blocks, m->heap - 1);
    waste_kind_t kind = WASTE_FRAGMENTATION;
    instance.span = gaps_largest(&m->blocks);
    if (never_reuses(m) && span_size(fit) != 0) {
        kind = WASTE_NO_REUSE;
        instance.span = fit;
    } else if (m->slack > m->blocks.bytes) {
        kind = WASTE_NO_SPLIT;
    } else if (span_size(fit) == 0 && span_size(coalesced_fit) != 0) {
        kind = WASTE_NO_MERGE;
        instance.span = coalesced_fit;
    } else if (span_size(stay) != 0) {
        kind = WASTE_REALLOC;
        instance.span = stay;
    } else if (span_size(fit) != 0) {
        kind = WASTE_MISSED_FIT;
        instance.span = fit;
    } else if (moved != NULL && m->waste->needless_copies > m->in_place_growths) {
        kind = WASTE_REALLOC; /* earlier needless copies left these holes */
        instance = m->instances[WASTE_REALLOC];
    } else if (moved != NULL && moved->size > m->blocks.bytes) {
        instance.span = extent_span(moved);
        instance.span_is_old_block = true;
    } else if (2 * span_size(top) >= m->blocks.bytes) {
        kind = WASTE_GROWTH;
        instance.span = top;
    }
    /* Space that has never held a block may be the allocator's own table. */
    const bool clear = kind == WASTE_MISSED_FIT || kind == WASTE_NO_REUSE
                           ? has_held_a_block(m, (fit.start + fit.end) / 2)
                           : instance.free_bytes >= wanted;
    return (charge_t){.kind = kind, .clear = clear && kind != WASTE_GROWTH, .instance = instance};
}

/* Adds the rest of the free block to a new block, if the allocator would not have split it off. */
static void keep_remainder(const model_t *m, extent_t *new, const extent_t *old)
{
    const behavior_t *const behavior = m->layout->behavior;
    const size_t end = new->start + new->size;
    const span_t free_block = gaps_at(&m->blocks, end);
    if (free_block.start >= end || span_size(free_block) == 0)
        return;
    const size_t rest = free_block.end - end;
    const size_t unused = new->room - new->size;
    if (rest < probe_footprint(behavior, 1)) {
        new->size += smaller_of(rest, unused); /* it is too small for a block */
    } else if (old == NULL || old->start != new->start) {
        if (rest <= smaller_of(behavior->unsplit, unused))
            new->slack = rest;
    } else if (end <= extent_span(old).end) {
        if (behavior->shrink_no_split)
            new->slack = smaller_of(extent_span(old).end - end, unused);
    } else if (behavior->growth_no_split && rest <= unused) {
        new->slack = rest;
    }
}

static void vacate(model_t *m, size_t op)
{
    const extent_t *const old = &m->layout->extents[op];
    mark_free(m, extent_span(old));
    m->payload -= m->layout->trace->ops[op].size;
    m->taken -= old->size;
    m->slack -= old->slack;
}

static void occupy(model_t *m, size_t op, const extent_t *old)
{
    extent_t *const new = &m->layout->extents[op];
    keep_remainder(m, new, old);
    mark_used(m, extent_span(new));
    m->payload += m->layout->trace->ops[op].size;
    m->taken += new->size;
    m->slack += new->slack;
    if (new->slack > m->layout->extents[m->worst_slack_op].slack)
        m->worst_slack_op = op;
}

static void grow(model_t *m, size_t heap)
{
    const span_t added = {m->heap, heap};
    mark_free(m, added);
    gaps_add(&m->untouched, added);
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
            span_size(gaps_at(coalesces_fully(m) ? &m->blocks : &m->coalesced, m->heap - 1));
        const size_t between = m->blocks.bytes - top;
        waste->split =
            (split_t){m->payload, excess_of(m->heap, m->payload + between + top), between, top};
    }
}

/* Describes a request, and the state of the heap just before it. */
static instance_t instance_of(const model_t *m, size_t op)
{
    const layout_t *const layout = m->layout;
    const extent_t *const new = &layout->extents[op];
    instance_t instance = {.op = op,
                           .grown = excess_of(layout->placements[op].heap_bytes, m->heap),
                           .free_bytes = m->blocks.bytes,
                           .free_blocks = m->blocks.count,
                           .top = span_size(gaps_at(&m->blocks, m->heap - 1))};
    if (new->size != 0) {
        instance.needed = probe_footprint(layout->behavior, layout->trace->ops[op].size);
        instance.chosen = span_size(gaps_at(&m->blocks, new->start + new->size / 2));
    }
    return instance;
}

/* Records a realloc that moved its block. `stay` is the result of room_to_stay. */
static void note_move(model_t *m, instance_t instance, const extent_t *old, span_t stay)
{
    if (span_size(stay) == 0) {
        instance.span = extent_span(old);
        instance.span_is_old_block = true;
        if (m->waste->needless_copies == 0 && instance.grown != 0)
            m->instances[WASTE_REALLOC] = instance;
        return;
    }
    m->waste->last_block_copies += span_size(stay) < instance.needed;
    if (m->waste->needless_copies++ == 0) {
        instance.span = stay;
        m->instances[WASTE_REALLOC] = instance;
    }
}

/* Compares the free block that a request took with the best fit. Many allocators use the free block
 * at the heap's end last, so skipping that block does not count as a poor fit. */
static void note_choice(model_t *m, instance_t instance)
{
    instance.span = gaps_best_fit(&m->blocks, instance.needed);
    const size_t best = span_size(instance.span);
    if (best == 0 || instance.span.end == m->heap || instance.chosen <= best)
        return;
    m->poor_fits++;
    if (instance.chosen - best > m->poorest_fit.chosen - span_size(m->poorest_fit.span))
        m->poorest_fit = instance;
}

/* How many more bytes the heap grew by than the request needed, after counting the free top. */
static size_t surplus(instance_t instance)
{
    return excess_of(instance.grown + instance.top, instance.needed);
}

/* Learns how the allocator grows its heap for a new block. The first growth includes mm_init's. */
static void note_step(model_t *m, instance_t instance)
{
    policy_t *const policy = &m->policy;
    if (surplus(instance) >= surplus(m->instances[WASTE_GROWTH]))
        m->instances[WASTE_GROWTH] = instance;
    if (policy->first_heap == 0) {
        policy->first_heap = m->heap + instance.grown;
        return;
    }
    policy->step = policy->step != 0 ? smaller_of(policy->step, instance.grown) : instance.grown;
    policy->ignores_top = policy->ignores_top && instance.grown >= instance.needed;
}

/* Records a request whose block gets a new address. */
static void note_placement(model_t *m, instance_t instance)
{
    const extent_t *const new = &m->layout->extents[instance.op];
    const size_t middle = new->start + new->size / 2;
    m->reused = m->reused || (middle < m->heap && has_held_a_block(m, middle));
    if (instance.grown != 0)
        note_step(m, instance);
    else
        note_choice(m, instance);
}

/* Returns the charge for a request that grows the heap, with `bytes` not yet set. `*heap_used` gets
 * the heap size up to which this request is charged, because later requests may use the rest of the
 * growth. */
static charge_t note_growth(model_t *m, instance_t instance, const extent_t *old, span_t stay,
                            size_t *heap_used)
{
    const extent_t *const new = &m->layout->extents[instance.op];
    const size_t used = smaller_of(excess_of(new->start + new->size, m->heap), new->size);
    m->last_growth = instance;
    m->last_growth_unneeded = used == 0 && (old == NULL || !overlap(old, new)) &&
                              instance.chosen >= larger_of(instance.needed, 1);
    m->waste->poor_fits = m->poor_fits;
    m->instances[WASTE_POOR_FIT] = m->poorest_fit;
    *heap_used = m->heap + (m->last_growth_unneeded ? instance.grown : used);
    charge_t charge = {.kind = WASTE_GROWTH, .instance = instance};
    if (used != 0 || m->last_growth_unneeded)
        charge = find_growth_cause(m, instance, old, stay);
    charge.op = instance.op;
    return charge;
}

static void update_blocks(model_t *m, size_t op, const extent_t *old, bool moved)
{
    const extent_t *const new = &m->layout->extents[op];
    if (old != NULL && !moved)
        vacate(m, new->replaces);
    if (new->size != 0)
        occupy(m, op, old);
    if (moved) { /* the new place may overlap the old one */
        vacate(m, new->replaces);
        mark_used(m, extent_span(new));
    }
    m->waste->freed_blocks += old != NULL && (moved || new->size == 0);
}

static void replay_op(model_t *m, size_t op)
{
    const layout_t *const layout = m->layout;
    const extent_t *const new = &layout->extents[op];
    const extent_t *const old = new->replaces != NO_OP ? &layout->extents[new->replaces] : NULL;
    const bool resized = old != NULL && new->size != 0;
    const bool moved = resized && old->start != new->start;
    const instance_t instance = instance_of(m, op);
    const bool left = moved && !overlap(old, new); /* a move that overlaps leaves no hole */
    const span_t stay = left ? room_to_stay(m, old, instance.needed) : (span_t){0, 0};

    if (left)
        note_move(m, instance, old, stay);
    if (moved || (old == NULL && new->size != 0)) {
        note_placement(m, instance);
    } else if (resized && new->size > span_size(extent_span(old))) {
        m->in_place_growths++;
        m->in_place_at_end += instance.grown != 0;
    }

    size_t heap_used = 0;
    charge_t charge = {0};
    if (instance.grown != 0) {
        charge = note_growth(m, instance, old, stay, &heap_used);
        grow(m, layout->placements[op].heap_bytes);
    }
    update_blocks(m, op, old, moved);
    note_peaks(m, op, instance.grown != 0 || op == 0);
    if (instance.grown != 0)
        update_charges(m, excess_of(heap_used, layout->base + m->most_taken), charge);
}

/* ---- The findings ---- */

/* The example for overhead is a block of the request size that wastes most in total when the heap
 * is fullest. */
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
            m->waste->same_size_blocks = count;
            m->instances[WASTE_OVERHEAD] =
                (instance_t){.op = first.tie, .needed = layout->extents[first.tie].size};
        }
    }
    ordered_clear(&by_request);
}

/* Whether `a` is a better example of its cause than `b`. `b` may be NULL. */
static bool is_clearer(const charge_t *a, const charge_t *b)
{
    return b == NULL || (a->clear != b->clear ? a->clear : a->bytes > b->bytes);
}

/* The part of the last growth that no block ever used. */
static span_t never_used(const model_t *m)
{
    const span_t untouched = gaps_largest(&m->untouched);
    const size_t old_heap = m->heap - m->last_growth.grown;
    return untouched.end > old_heap && !m->last_growth_unneeded
               ? (span_t){larger_of(untouched.start, old_heap), untouched.end}
               : (span_t){0, 0};
}

/* What the last growth left unused is charged to growth, whatever made the heap grow. */
static void charge_last_growth(model_t *m, size_t excess)
{
    charge_t unused = {.kind = WASTE_GROWTH, .op = m->last_growth.op, .instance = m->last_growth};
    unused.instance.span = never_used(m);
    charge_t rest = unused;
    if (m->slack > m->blocks.bytes || m->layout->extents[m->last_growth.op].slack != 0)
        rest.kind = WASTE_NO_SPLIT;
    update_charges(m, excess_of(excess, span_size(unused.instance.span)), rest);
    update_charges(m, excess, unused);
}

static void total_charges(model_t *m)
{
    waste_t *const waste = m->waste;
    const size_t all = excess_of(m->heap, (size_t)waste->peak_bytes);
    const size_t excess = smaller_of(all, excess_of(m->heap, m->layout->base + m->most_taken));
    waste->findings[WASTE_OVERHEAD].bytes = all - excess;
    find_overhead(m);
    charge_last_growth(m, excess);

    const charge_t *clearest[WASTE_KINDS] = {NULL};
    for (charge_t *charge = m->charges; charge < m->charges + m->charge_count; charge++) {
        if (charge->kind == WASTE_NO_REUSE && m->reused) /* a later request did reuse a block */
            charge->kind = WASTE_MISSED_FIT;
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
    m->instances[WASTE_MIXED_SIZES] = m->instances[WASTE_FRAGMENTATION];
}

/* For each case of realloc, the simulation does what the allocator did more often. */
static policy_t policy_of(const model_t *m)
{
    const waste_t *const waste = m->waste;
    policy_t policy = m->policy;
    policy.moves_last = waste->last_block_copies + waste->moves_last > m->in_place_at_end;
    policy.moves_with_room = waste->needless_copies - waste->last_block_copies >
                             m->in_place_growths - m->in_place_at_end;
    return policy;
}

static finding_t describe(const layout_t *layout, instance_t instance, wide_t bytes)
{
    return (finding_t){.bytes = bytes,
                       .request = trace_request(layout->trace, instance.op),
                       .op = instance.op,
                       .span_is_old_block = instance.span_is_old_block,
                       .needed = instance.needed,
                       .grown = instance.grown,
                       .free_bytes = instance.free_bytes,
                       .free_blocks = instance.free_blocks,
                       .top = instance.top,
                       .chosen = instance.chosen,
                       .start = instance.span.start,
                       .size = span_size(instance.span),
                       .neighbours = layout_neighbours(layout, instance.op, instance.span)};
}

waste_t waste_find(layout_t *layout)
{
    waste_t waste = {.heap_bytes = layout_heap_bytes(layout),
                     .base = layout->base,
                     .coalesces = layout->behavior->coalesces,
                     .malloc_no_split = layout->behavior->unsplit != 0,
                     .shrink_no_split = layout->behavior->shrink_no_split,
                     .growth_no_split = layout->behavior->growth_no_split,
                     .moves_last = layout->behavior->moves_last};
    size_t growths = 1;
    for (size_t i = 1; i < layout->count; i++)
        growths += layout->placements[i].heap_bytes != layout->placements[i - 1].heap_bytes;
    model_t m = {.layout = layout,
                 .waste = &waste,
                 .blocks = {.coalesces = layout->behavior->coalesces},
                 .coalesced = {.coalesces = {true, true}},
                 .untouched = {.coalesces = {true, true}},
                 .heap = layout->base,
                 .policy = {.ignores_top = true},
                 .charges = must_calloc(growths + 2, sizeof(charge_t))};
    for (size_t i = 0; i < layout->count; i++)
        if (layout->trace->ops[i].kind != OP_WRITE)
            replay_op(&m, i);
    total_charges(&m);
    for (waste_kind_t kind = 0; kind < WASTE_KINDS; kind++)
        waste.findings[kind] = describe(layout, m.instances[kind], waste.findings[kind].bytes);
    changes_try(layout, policy_of(&m), &waste);
    waste.final_bytes = m.payload;
    gaps_clear(&m.blocks);
    gaps_clear(&m.coalesced);
    gaps_clear(&m.untouched);
    free(m.charges);
    return waste;
}
