/* From a file's name to a trace that the plan can run. */
#ifndef DRIVER_LOAD_H
#define DRIVER_LOAD_H

#include "driver/run/plan.h"

/* Returns whether there is a trace. `*message`, for the caller to free, is then a warning or NULL,
 * and otherwise says why not. It begins with the file and the line. */
bool load_trace(const char *path, const plan_t *plan, trace_t *trace, char **message);

#endif
