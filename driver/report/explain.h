/* Puts a fault into words. */
#ifndef DRIVER_EXPLAIN_H
#define DRIVER_EXPLAIN_H

#include "driver/run/plan.h"

/* Returns the message, for the caller to free. Its first line is "ERROR [trace N, line L]: ...",
 * and its last is a command that reproduces the fault. `causes` goes before that. */
char *explain_fault(size_t number, const char *path, const trace_t *trace, const plan_t *plan,
                    const result_t *result, const char *causes);

#endif
