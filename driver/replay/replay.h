/* Runs one trace in four passes: two checked passes, a timed pass, and a last checked pass. */
#ifndef DRIVER_REPLAY_H
#define DRIVER_REPLAY_H

#include "plan.h"

/* The heap limit for this trace, in bytes. */
size_t replay_heap_limit(const trace_t *trace, const plan_t *plan);

/* Runs the plan's passes, up to the first fault. */
result_t replay_trace(const trace_t *trace, const plan_t *plan);

/* Some faults are noticed long after the request that caused them. For those, this runs the trace
 * again and looks for the fault after every request. For other faults, it returns `*noticed`. */
result_t replay_find_cause(const trace_t *trace, plan_t plan, const result_t *noticed);

/* Replays a valid trace many times, so that a profiler gets enough samples. */
void replay_for_profiler(const trace_t *trace, plan_t plan);

/* Whether the failing request ran out of memory: mem_sbrk refused an increment that would have
 * fitted in an empty heap. */
bool replay_heap_is_full(const result_t *result);

/* Whether, in a run without a fault, the heap grew differently after a later mm_init. */
bool replay_kept_state(const result_t *result);

#endif
