/* Runs a prepared allocator's traces, and decides the outcome of each. */
#ifndef DRIVER_RUN_TRACES_H
#define DRIVER_RUN_TRACES_H

#include "run.h"

/* Checks and times each trace, and fills in the outcomes. */
void run_traces(run_t *run);

/* Only counts the traces that fail, in silence, and stops at `enough`. */
size_t run_count_failures(const run_t *run, size_t enough);

#endif
