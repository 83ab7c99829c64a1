/* Finds where in the allocator a fault comes from, by running the trace again in other ways. What
 * it finds explains a failure, and never changes the grade. */
#ifndef DRIVER_DIAGNOSE_H
#define DRIVER_DIAGNOSE_H

#include "clues.h"
#include "driver/replay/plan.h"

/* `seconds` is about the time that it may take, and is reduced by the time that it took. */
clues_t diagnose_fault(const trace_t *trace, const plan_t *plan, build_t *build,
                       const result_t *failure, double *seconds);

#endif
