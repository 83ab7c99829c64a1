/* From a file's name to a trace. */
#ifndef DRIVER_LOAD_H
#define DRIVER_LOAD_H

#include "driver/options.h"
#include "trace.h"

/* Returns whether there is a trace that suits the options. */
bool trace_load(const char *path, const options_t *options, reading_t reading, trace_t *trace,
                remark_t *remark);

#endif
