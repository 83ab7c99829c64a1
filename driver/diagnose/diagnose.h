/* Finds the source lines that cause a fault, by running the trace again in several ways. The result
 * only explains a failure, and never changes the grade. */
#ifndef DRIVER_DIAGNOSE_H
#define DRIVER_DIAGNOSE_H

#include "clues.h"
#include "driver/replay/plan.h"

/* `*seconds` is the approximate time limit. The time that was used is subtracted from it. */
clues_t diagnose_fault(const trace_t *trace, const plan_t *plan, build_t *build,
                       const result_t *failure, double *seconds);

#endif
