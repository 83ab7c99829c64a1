/* Gives the verdict on one trace: check, check again, time, and check once more. */
#ifndef DRIVER_JUDGE_H
#define DRIVER_JUDGE_H

#include "driver/run/plan.h"

/* The most that the heap may grow to for this trace. */
size_t judge_heap_limit(const trace_t *trace, const plan_t *plan);

/* For a job: opens the fence on a heap of the result's limit, and returns its start. */
unsigned char *judge_open_heap(const plan_t *plan, result_t *result);

/* Whether the failing request was refused memory that an empty heap would have had. */
bool judge_heap_is_full(const result_t *result);

/* Runs the trace up to its first fault. The result points into the trace. */
result_t judge_run(const trace_t *trace, const plan_t *plan);

/* The same, but a fault that can come to light late is traced to the request that caused it. */
result_t judge_trace(const trace_t *trace, const plan_t *plan);

/* Whether, in a run without a fault, the heap grew differently after a later mm_init. */
bool judge_kept_state(const result_t *result);

#endif
