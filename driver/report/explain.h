/* Puts into words what went wrong. */
#ifndef DRIVER_EXPLAIN_H
#define DRIVER_EXPLAIN_H

#include "driver/evaluate/evaluation.h"

/* Each returns a message for the caller to free, or NULL if nothing went wrong. */

/* For the trace of this number. That of a fault begins "ERROR [trace N, line L]: ", and ends with a
 * command that repeats it. */
char *explain_outcome(const options_t *options, const evaluation_t *e, size_t number);

/* For the first thing that went wrong with the allocator: all of it, or the line that says what. */
char *explain_first(const options_t *options, const evaluation_t *e);
char *explain_briefly(const options_t *options, const evaluation_t *e);

#endif
