/* Puts into words what went wrong. */
#ifndef DRIVER_EXPLAIN_H
#define DRIVER_EXPLAIN_H

#include "driver/evaluate/evaluation.h"

/* Each returns a message for the caller to free, or NULL if nothing went wrong. */

/* The explanation, in at most 15 lines. Only one failure gets it, however many traces fail. */
char *explain_cause(const options_t *options, const evaluation_t *e);

/* For the trace of this number. That of a fault begins "ERROR [trace N, line L]: ", or "LATENT BUG"
 * in place of "ERROR", and is one line unless it is the one with the explanation. */
char *explain_outcome(const options_t *options, const evaluation_t *e, size_t number);

/* For the first thing that kept the allocator from passing; and for its first latent bug. */
char *explain_first(const options_t *options, const evaluation_t *e);
char *explain_latent(const options_t *options, const evaluation_t *e);

/* Cuts one of those down to the line that says what happened. */
char *explain_briefly(char *text);

#endif
