/* From a file's name to a trace. */
#ifndef DRIVER_LOAD_H
#define DRIVER_LOAD_H

#include "trace.h"

typedef struct {
    const char *path;    /* as messages call it */
    const char *source;  /* where to read it */
    bool any_peak;       /* the user has set the heap's limit, and so TRACE_MAX_LIVE is lifted */
    uint32_t break_line; /* must hold a request, unless it is 0 */
} trace_file_t;

/* Returns whether there is a trace. `*message`, for the caller to free, is then a warning or NULL,
 * and otherwise says why not. It begins with the file and the line. */
bool load_trace(trace_file_t file, trace_t *trace, remark_t *remark, char **message);

#endif
