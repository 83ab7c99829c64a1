/* A course's formula may not be linear. So the loss for each part of the score, utilization or
 * speed, is what the score would lose if the other part were perfect. The loss for utilization is
 * then divided among the causes of waste, in proportion to their shares of the heap. */
#include "losses.h"

#include <math.h>
#include <stdlib.h>

const waste_t *losses_waste(const evaluation_t *e, size_t trace)
{
    const outcome_t *const outcome = &e->outcomes[trace];
    return outcome->kind == OUTCOME_VALID && !outcome_is_latent(outcome) ? outcome->waste : NULL;
}

size_t losses_count_studied(const evaluation_t *e)
{
    size_t count = 0;
    for (size_t i = 0; i < evaluation_outcome_count(e); i++)
        count += losses_waste(e, i) != NULL;
    return count;
}

double losses_share(const waste_t *waste, waste_kind_t kind)
{
    const double bytes = (double)waste->findings[kind].bytes;
    return waste->heap_bytes != 0 ? 100 * bytes / (double)waste->heap_bytes : 0;
}

/* 0 for a trace that is not studied. */
static double share_of(const evaluation_t *e, size_t trace, waste_kind_t kind)
{
    return losses_waste(e, trace) != NULL ? losses_share(losses_waste(e, trace), kind) : 0;
}

/* The totals, weighted as the course weights them. If `kind` is not NULL, that cause's share of
 * each heap is used in place of utilization. */
static totals_t totals_of(const evaluation_t *e, const waste_kind_t *kind)
{
    const constants_t constants = evaluation_constants(e);
    measurement_t *const all = must_calloc(evaluation_outcome_count(e), sizeof *all);
    size_t count = 0;
    for (size_t i = 0; i < evaluation_outcome_count(e); i++) {
        const outcome_t *const o = &e->outcomes[i];
        if (losses_waste(e, i) == NULL)
            continue;
        const double util = kind != NULL ? losses_share(o->waste, *kind) / 100 : outcome_util(o);
        all[count++] = (measurement_t){o->remark.weight, o->requests, util, o->seconds[MM]};
    }
    const totals_t totals = score_totals(&constants, all, count);
    free(all);
    return totals;
}

totals_t losses_totals(const evaluation_t *e)
{
    return totals_of(e, NULL);
}

static double points_lost(const evaluation_t *e, double util, double speed)
{
    const constants_t course = evaluation_constants(e);
    const totals_t perfect = {.util = 1, .speed = INFINITY};
    const totals_t reached = {.util = util, .speed = speed};
    return score_points(&course, perfect, e->course.reference).total -
           score_points(&course, reached, e->course.reference).total;
}

/* The trace on which a cause wastes the largest share. Traces that count for space are
 * preferred. */
static size_t worst_trace(const evaluation_t *e, waste_kind_t kind)
{
    const bool weighted = evaluation_constants(e).weighted;
    size_t worst = 0;
    double largest = 0;
    bool worst_counts = false;
    for (size_t i = 0; i < evaluation_outcome_count(e); i++) {
        const weight_t weight = e->outcomes[i].remark.weight;
        const bool counts = !weighted || weight == WEIGHT_BOTH || weight == WEIGHT_SPACE;
        const double share = share_of(e, i, kind);
        if (share != 0 && (counts != worst_counts ? counts : share > largest)) {
            worst = i;
            largest = share;
            worst_counts = counts;
        }
    }
    return worst;
}

static loss_t loss_of(const evaluation_t *e, waste_kind_t kind)
{
    const double util = losses_totals(e).util;
    const double traces = (double)losses_count_studied(e);
    loss_t loss = {.kind = kind, .trace = worst_trace(e, kind)};
    if (util < 1)
        loss.points = points_lost(e, util, INFINITY) * totals_of(e, &kind).util / (1 - util);
    for (size_t i = 0; i < evaluation_outcome_count(e); i++)
        loss.utilization += share_of(e, i, kind) / traces;
    return loss;
}

static int largest_first(const void *left, const void *right)
{
    const loss_t *const a = left;
    const loss_t *const b = right;
    if (a->points != b->points)
        return a->points < b->points ? 1 : -1;
    if (a->utilization != b->utilization)
        return a->utilization < b->utilization ? 1 : -1;
    return order_of(a->kind, b->kind);
}

size_t losses_rank(const evaluation_t *e, loss_t ranked[MAX_LOSSES])
{
    if (losses_count_studied(e) == 0)
        return 0;
    ranked[0] = (loss_t){.is_speed = true, .points = points_lost(e, 1, losses_totals(e).speed)};
    size_t count = ranked[0].points >= MIN_POINTS;
    for (waste_kind_t kind = 0; kind < WASTE_KINDS; kind++) {
        ranked[count] = loss_of(e, kind);
        count += fmax(ranked[count].points, ranked[count].utilization) >= MIN_POINTS;
    }
    qsort(ranked, count, sizeof *ranked, largest_first);
    return count;
}
