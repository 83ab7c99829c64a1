/* What is kept of each trace's run, and the lab's score over them all. */
#ifndef DRIVER_SCORE_H
#define DRIVER_SCORE_H

#include <stdbool.h>
#include <stdint.h>

#include "driver/subject/allocators.h"

typedef struct {
    const char *path;
    char *error;  /* NULL exactly when the trace is valid */
    bool refused; /* the error is the file's, not the allocator's */
    size_t requests;
    uint64_t peak_bytes;
    size_t heap_bytes;
    double seconds[MAX_ALLOCATORS];
} outcome_t;

/* Unless every trace is valid, only the first three mean anything, and the points are 0. */
typedef struct {
    size_t valid, errors, refused;
    size_t requests;
    double seconds[MAX_ALLOCATORS];
    double util;        /* the mean */
    double util_points; /* out of 100, with either of the next two */
    double thru_points; /* against the course's constant */
    double libc_points; /* against libc in this run */
} score_t;

double score_util(const outcome_t *outcome);
score_t score_outcomes(const outcome_t *outcomes, size_t count);

#endif
