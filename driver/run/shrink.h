/* Cuts a failing trace down to a few requests that fail in the same way. */
#ifndef DRIVER_SHRINK_H
#define DRIVER_SHRINK_H

#include "driver/run/plan.h"

typedef void progress_t(size_t requests, size_t attempts);

/* Writes the smallest trace that it finds to `path`, and returns how many requests that has. It
 * returns 0, and writes nothing, if the failure does not repeat. */
size_t shrink_trace(const char *path, const trace_t *trace, const plan_t *plan,
                    const result_t *failure, progress_t *progress);

#endif
