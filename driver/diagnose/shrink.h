/* Cuts a failing trace down to a few requests that fail in the same way. */
#ifndef DRIVER_SHRINK_H
#define DRIVER_SHRINK_H

#include "driver/replay/plan.h"

typedef void progress_t(size_t requests, size_t attempts);

typedef struct {
    wide_t before, after; /* requests; 0 if the failure did not repeat, and nothing was written */
    double stopped_after; /* the seconds after which the search was ended, or 0 */
    wide_t heap_limit;    /* the one that it needs in order to fail, or 0 if any will do */
} shrunk_t;

/* Writes the smallest trace that it finds to `path`. */
shrunk_t shrink_trace(const char *path, const trace_t *trace, const plan_t *plan,
                      const result_t *failure, progress_t *progress);

#endif
