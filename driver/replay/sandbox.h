/* Runs a function (a "job") in a child process, so that a crash, an exit or a hang can be reported
 * as a fault. */
#ifndef DRIVER_SANDBOX_H
#define DRIVER_SANDBOX_H

#include "driver/os/output.h"
#include "plan.h"

/* A job's limits: the size of each file that it writes, and its memory outside the heap. */
enum { SANDBOX_FILE_MIB = 64, SANDBOX_MEMORY_MIB = 2048 };

typedef void job_t(const trace_t *trace, const plan_t *plan, result_t *result);

/* Runs the job, which fills in the result. The job runs in the plan's folder with no input, and
 * gets a copy of the plan in which the allocator is loaded. */
result_t sandbox_run(job_t *job, const trace_t *trace, const plan_t *plan, size_t heap_limit);

/* Call inside a job. Opens a heap with redzones and the result's heap_limit, and returns its
 * start. */
unsigned char *sandbox_open_heap(const plan_t *plan, result_t *result);

/* Call inside a job. Discards all output until output_restore. */
streams_t sandbox_mute(void);

/* Prints the output that is buffered in the plan's held_output file, and removes the file. */
void sandbox_show_held_output(const plan_t *plan);

/* Allocates zeroed memory that is shared between the driver and its jobs. */
void *sandbox_share(size_t bytes);
void sandbox_unshare(void *memory, size_t bytes);

#endif
