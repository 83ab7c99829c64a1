/* Explains lost speed from the counted heap accesses. */
#ifndef DRIVER_SPEED_H
#define DRIVER_SPEED_H

#include <stdio.h>

#include "driver/analyze/profile.h"

typedef struct {
    const char *meaning, *advice;
    const cost_t *cost; /* of the kind of call that does most work; NULL if nothing was counted */
} slowness_t;

/* As in: malloc */
const char *speed_call_name(size_t kind);

/* A sum over the calls of one kind, as a mean. */
double speed_mean(const cost_t *cost, wide_t sum);

slowness_t speed_cause(const profile_t *profile);

/* Prints the counts that show the cause, with `between` before each sentence. */
void speed_print_counts(FILE *out, const profile_t *profile, const char *between);

#endif
