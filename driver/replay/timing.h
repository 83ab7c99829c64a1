/* The timed pass: every allocator goes through the same loop, and they take turns. */
#ifndef DRIVER_TIMING_H
#define DRIVER_TIMING_H

#include "plan.h"

/* Keeps the driver's own memory out of libc's heap, where the holes that it left would slow libc
 * down. Call it before anything is allocated. */
void timing_prepare(void);

/* Runs on the heap that is open, and leaves each allocator's best time for one replay in the
 * result. Returns false, with the fault there instead, if mm_init fails. */
bool timing_pass(const trace_t *trace, const plan_t *plan, result_t *result);

/* Replays the trace through mm.c alone, for long enough that a profiler gets its samples. */
void timing_exercise(const trace_t *trace, const plan_t *plan);

#endif
