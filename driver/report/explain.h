/* Builds the error messages for traces that fail. */
#ifndef DRIVER_EXPLAIN_H
#define DRIVER_EXPLAIN_H

#include "driver/evaluate/evaluation.h"

/* Each returns a message for the caller to free, or NULL if nothing went wrong. */

/* The full explanation, in at most 15 lines. Only one failure is explained, even if many traces
 * fail. */
char *explain_cause(const options_t *options, const evaluation_t *e);

/* The message for the trace with this index. For a fault, it begins "ERROR [trace N, line L]: ", or
 * has "LATENT BUG" in place of "ERROR". It is one line, unless this is the failure that is
 * explained. */
char *explain_outcome(const options_t *options, const evaluation_t *e, size_t number);

/* The messages for the allocator's first error, and for its first latent bug. */
char *explain_first(const options_t *options, const evaluation_t *e);
char *explain_latent(const options_t *options, const evaluation_t *e);

/* Cuts one of these messages in place, leaving only the line that says what happened. Returns
 * `text`. */
char *explain_briefly(char *text);

#endif
