/* Runs an allocator's traces again, to learn why they failed or where their memory went. */
#ifndef DRIVER_FIND_CAUSES_H
#define DRIVER_FIND_CAUSES_H

#include "run.h"

/* Call this after run_traces. It adds details to the outcomes, and never changes whether a trace
 * passed. */
void find_causes(run_t *run);

#endif
