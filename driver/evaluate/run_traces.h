/* Runs the traces of an allocator that is ready. */
#ifndef DRIVER_RUN_TRACES_H
#define DRIVER_RUN_TRACES_H

#include "run.h"

typedef struct {
    uint32_t count;
    uint32_t trace; /* of the first */
    uint32_t calls; /* that it had begun there, mm_init apart */
} failures_t;

/* Fills in the evaluation's outcomes. If the plan holds the allocator's output, that from the first
 * failure on is left in its file. */
void run_traces(run_t *run);

/* Runs the traces silently, and only until `enough` have failed. */
failures_t run_count_failures(const run_t *run, pass_t last_pass, size_t enough);

/* Those of the traces that have run. */
failures_t run_failures(const evaluation_t *e);

#endif
