/* Computes a course's score from the measurements of each trace. */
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
    uint64_t requests; /* the total over the traces that count for speed */
    double seconds;    /* the total time of those traces */
    double speed;      /* requests per second, averaged in the course's way */
} totals_t;

typedef struct {
    double util, speed, total; /* `total` is 0 if a minimum of the course is not met */
} points_t;

/* There must be at least one measurement. */
totals_t score_totals(const constants_t *course, const measurement_t *all, size_t count);

/* `reference` is the reference allocator's speed. It is used only if the course is `relative`. */
points_t score_points(const constants_t *course, totals_t totals, double reference);

/* Like score_points, but the points for speed rise linearly from 0 to the maximum at `speed`. The
 * course's threshold and required speed do not apply. */
points_t score_points_against(const constants_t *course, totals_t totals, double speed);

#endif
