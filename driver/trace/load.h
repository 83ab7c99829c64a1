/* From a file's name to a trace. */
#ifndef DRIVER_LOAD_H
#define DRIVER_LOAD_H

#include "trace.h"

/* Returns whether there is a trace. `any_peak` lifts TRACE_MAX_LIVE. `break_line` must hold a
 * request, unless it is 0. */
bool trace_load(const char *path, bool any_peak, uint32_t break_line, trace_t *trace,
                remark_t *remark);

#endif
