/* Explains lost speed from the counted heap accesses. */
#ifndef DRIVER_SPEED_H
#define DRIVER_SPEED_H

#include <stdio.h>

#include "driver/analyze/profile.h"

typedef struct {
    const char *meaning, *advice;
    /* For the kind of call that does the most work; NULL if nothing was counted. */
    const cost_t *cost;
} slowness_t;

/* "malloc", "free" or "realloc". */
const char *speed_call_name(size_t kind);

/* Divides `sum` by the number of calls in `cost`. */
double speed_mean(const cost_t *cost, wide_t sum);

slowness_t speed_cause(const profile_t *profile);

/* Prints the counts that show the cause, with `between` before each sentence. */
void speed_print_counts(FILE *out, const profile_t *profile, const char *between);

#endif
