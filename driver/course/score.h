/* A course's score, from what was measured on each trace. */
#ifndef DRIVER_SCORE_H
#define DRIVER_SCORE_H

#include <stddef.h>

#include "constants.h"
#include "driver/trace/remark.h"

typedef struct {
    weight_t weight;
    uint64_t requests;
    double util, seconds;
} measurement_t;

typedef struct {
    double util;       /* the mean of the traces that count for space */
    uint64_t requests; /* of the traces that count for speed, */
    double seconds;    /* and their time */
    double speed;      /* requests a second, as the course takes the mean */
} totals_t;

typedef struct {
    double util, speed, total; /* the last is 0 if it is below what the course requires */
} points_t;

/* There must be at least one measurement. */
totals_t score_totals(const constants_t *course, const measurement_t *all, size_t count);

/* `reference` is the speed of which a course's ratios are fractions. */
points_t score_points(const constants_t *course, totals_t totals, double reference);

/* The same, but with the points for speed rising from 0 to full marks at `speed`. */
points_t score_points_against(const constants_t *course, totals_t totals, double speed);

#endif
