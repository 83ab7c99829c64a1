/* Runs one trace: check, check again, time, and check once more. */
#ifndef DRIVER_REPLAY_H
#define DRIVER_REPLAY_H

#include "plan.h"

/* The most that the heap may grow to for this trace. */
size_t replay_heap_limit(const trace_t *trace, const plan_t *plan);

/* Runs the plan's passes, up to the first fault. */
result_t replay_trace(const trace_t *trace, const plan_t *plan);

/* Some faults are noticed long after the request that caused them. For those, this runs the trace
 * again and looks for the fault after every request. Any other result it returns as it is. */
result_t replay_find_cause(const trace_t *trace, plan_t plan, const result_t *noticed);

/* Replays a trace that has passed for long enough that a profiler gets its samples. */
void replay_for_profiler(const trace_t *trace, plan_t plan);

/* Whether the failing request was refused memory that an empty heap would have had. */
bool replay_heap_is_full(const result_t *result);

/* Whether, in a run without a fault, the heap grew differently after a later mm_init. */
bool replay_kept_state(const result_t *result);

#endif
