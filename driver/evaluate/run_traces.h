/* Runs all the traces on an allocator that run_prepare has built. */
#ifndef DRIVER_RUN_TRACES_H
#define DRIVER_RUN_TRACES_H

#include "run.h"

typedef struct {
    uint32_t count;
    uint32_t trace; /* the index of the first trace that failed */
    uint32_t calls; /* the requests started in that trace, including the failing one */
} failures_t;

/* Fills in the evaluation's outcomes. If the plan has a held_output file, the allocator's output
 * from the first failing trace onwards is left in that file. */
void run_traces(run_t *run);

/* Runs the traces silently, and only until `enough` have failed. */
failures_t run_count_failures(const run_t *run, pass_t last_pass, size_t enough);

/* The failures among the evaluation's outcomes. */
failures_t run_failures(const evaluation_t *e);

#endif
