/* Cuts a failing trace down to a few requests that fail in the same way. */
#ifndef DRIVER_SHRINK_H
#define DRIVER_SHRINK_H

#include "driver/replay/plan.h"

typedef void progress_t(size_t requests, size_t attempts);

typedef struct {
    /* Numbers of requests; 0 if the failure did not repeat, and nothing was written. */
    wide_t before, after;
    double stopped_after; /* the time limit in seconds if the search reached it, or else 0 */
    wide_t heap_limit;    /* the heap limit that the short trace needs to fail, or 0 for any */
} shrunk_t;

/* Writes the smallest trace that it finds to `path`. */
shrunk_t shrink_trace(const char *path, const trace_t *trace, const plan_t *plan,
                      const result_t *failure, progress_t *progress);

#endif
