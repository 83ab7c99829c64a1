/* Opens a trace file, reads it, and checks it against the options. */
#ifndef DRIVER_LOAD_H
#define DRIVER_LOAD_H

#include "driver/options.h"
#include "trace.h"

/* Returns false, with the reason in `remark`, if the trace cannot be read or used with the
 * options. */
bool trace_load(const char *path, const options_t *options, reading_t reading, trace_t *trace,
                remark_t *remark);

#endif
