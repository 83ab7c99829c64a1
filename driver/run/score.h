/* What is kept of each trace's run, and a course's score over them all. */
#ifndef DRIVER_SCORE_H
#define DRIVER_SCORE_H

#include "driver/subject/allocators.h"
#include "driver/subject/kit/constants.h"
#include "driver/trace/remark.h"

typedef enum {
    OUTCOME_VALID,
    OUTCOME_FAILED,  /* by the allocator */
    OUTCOME_REFUSED, /* the file is at fault */
    OUTCOME_SKIPPED, /* it is past our limits, and counts for nothing */
} outcome_kind_t;

typedef struct {
    char *path;
    outcome_kind_t kind;
    char *error; /* NULL exactly when it is valid */
    weight_t weight;
    size_t requests;
    uint64_t peak_bytes;
    size_t heap_bytes;
    double seconds[MAX_ALLOCATORS];
} outcome_t;

/* After any error only the counts mean anything, and the points are 0. */
typedef struct {
    size_t valid, errors, refused;
    size_t requests;                         /* of the traces that count for speed, */
    double seconds[MAX_ALLOCATORS];          /* and their time */
    double speed[MAX_ALLOCATORS];            /* requests a second, as the course takes the mean */
    double util;                             /* likewise */
    double util_points, thru_points, points; /* the last is out of 100 */
    double libc_thru_points, libc_points;    /* the same, with full marks at libc's speed */
} score_t;

double score_util(const outcome_t *outcome);
score_t score_outcomes(const constants_t *course, const outcome_t *outcomes, size_t count);

#endif
