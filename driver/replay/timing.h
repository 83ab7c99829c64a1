/* The timed pass. The allocators take turns, and all of them run in the same loop. */
#ifndef DRIVER_TIMING_H
#define DRIVER_TIMING_H

#include "plan.h"

/* Keeps the driver's own allocations out of libc's heap, where they would leave holes that slow
 * libc's malloc down. Call this before anything is allocated. */
void timing_prepare(void);

/* Runs on the heap that is already open, and stores each allocator's best time for one replay in
 * the result. Returns false, with the fault in the result, if mm_init fails or if a replay ends
 * with a heap that is too small for the trace. */
bool timing_pass(const trace_t *trace, const plan_t *plan, result_t *result);

/* Replays the trace through mm.c alone, for long enough that a profiler gets its samples. */
void timing_exercise(const trace_t *trace, const plan_t *plan);

#endif
