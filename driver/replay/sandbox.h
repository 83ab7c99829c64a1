/* Runs a job in a child process, so that a crash, an exit or a hang becomes a fault like any other.
 */
#ifndef DRIVER_SANDBOX_H
#define DRIVER_SANDBOX_H

#include "driver/os/output.h"
#include "plan.h"

/* The limits on a job: on each file that it writes, and on its memory beside the heap. */
enum { SANDBOX_FILE_MIB = 64, SANDBOX_MEMORY_MIB = 2048 };

typedef void job_t(const trace_t *trace, const plan_t *plan, result_t *result);

/* The job fills in the result. It runs in the plan's folder with no input, and in its copy of the
 * plan the allocator is loaded. */
result_t sandbox_run(job_t *job, const trace_t *trace, const plan_t *plan, size_t heap_limit);

/* For a job: opens a heap of that limit, with its redzones, and returns its start. */
unsigned char *sandbox_open_heap(const plan_t *plan, result_t *result);

/* For a job: discards what is printed, until output_restore. */
streams_t sandbox_mute(void);

/* Prints what the plan's file of held output has, and empties it. */
void sandbox_show_held_output(const plan_t *plan);

/* Zeroed memory in which the driver sees what a job writes. */
void *sandbox_share(size_t bytes);
void sandbox_unshare(void *memory, size_t bytes);

#endif
