/* Ranks the causes of a low score by the points that each loses under the course's formula. */
#ifndef DRIVER_LOSSES_H
#define DRIVER_LOSSES_H

#include "driver/evaluate/evaluation.h"

enum { MAX_LOSSES = WASTE_KINDS + 1 };

static const double MIN_POINTS = 0.05; /* fewer would print as 0.0 */

/* A cause of waste over all the traces, or else the speed. */
typedef struct {
    bool is_speed;
    waste_kind_t kind;
    double points;      /* of the score */
    double utilization; /* the cause's mean share of a heap, in per cent */
    size_t trace;       /* on which that share is largest */
} loss_t;

/* Only traces that pass are studied. For any other this gives NULL. */
const waste_t *losses_waste(const evaluation_t *e, size_t trace);

size_t losses_count_studied(const evaluation_t *e);

/* Utilization and speed over the studied traces, of which there must be one. */
totals_t losses_totals(const evaluation_t *e);

/* A cause's share of a heap, in per cent. */
double losses_share(const waste_t *waste, waste_kind_t kind);

/* Gives the losses that are large enough to print, the largest first. */
size_t losses_rank(const evaluation_t *e, loss_t ranked[MAX_LOSSES]);

#endif
