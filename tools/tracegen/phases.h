/* Random programs, for finding the patterns on which an allocator wastes most. A seed chooses a few
 * phases. Each phase has its own sizes, way of using blocks, and rule for which blocks to keep. */
#ifndef TOOLS_TRACEGEN_PHASES_H
#define TOOLS_TRACEGEN_PHASES_H

#include <stdio.h>

#include "tools/tracegen/workload.h"

enum { PHASES_IDS = 1 << 18 };

/* Sends the requests to `sink`, and a line about each phase to `out` unless that is NULL. A phase
 * allocates up to about `bytes`. */
void phases_run(uint32_t seed, uint32_t bytes, request_sink_t *sink, FILE *out);

#endif
