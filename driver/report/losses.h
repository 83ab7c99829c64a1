/* Ranks the causes of a low score by the points that each loses under the course's formula. */
#ifndef DRIVER_LOSSES_H
#define DRIVER_LOSSES_H

#include "driver/evaluate/evaluation.h"

enum { MAX_LOSSES = WASTE_KINDS + 1 };

static const double MIN_POINTS = 0.05; /* fewer would print as 0.0 */

/* Points lost to one cause of waste over all the traces, or to low speed. */
typedef struct {
    bool is_speed;
    waste_kind_t kind;
    double points;      /* the points of the score that are lost */
    double utilization; /* the cause's mean share of a heap, in per cent */
    size_t trace;       /* the trace on which that share is largest */
} loss_t;

/* A trace's waste, or NULL if it was not studied. Only traces that pass with no latent bug are
 * studied. */
const waste_t *losses_waste(const evaluation_t *e, size_t trace);

size_t losses_count_studied(const evaluation_t *e);

/* Utilization and speed over the studied traces. There must be at least one. */
totals_t losses_totals(const evaluation_t *e);

/* A cause's share of a heap, in per cent. */
double losses_share(const waste_t *waste, waste_kind_t kind);

/* Fills `ranked` with the losses that are large enough to print, largest first. Returns their
 * number. */
size_t losses_rank(const evaluation_t *e, loss_t ranked[MAX_LOSSES]);

#endif
