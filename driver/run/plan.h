/* How a trace is to be run. */
#ifndef DRIVER_PLAN_H
#define DRIVER_PLAN_H

#include <stdbool.h>
#include <stdint.h>

#include "driver/run/result.h"
#include "driver/subject/allocators.h"

/* Where a request left its block, and how large the heap was then. */
typedef struct {
    size_t offset;
    size_t heap_bytes;
} placement_t;

typedef struct {
    allocators_t allocators; /* those to time; with none, only the first two passes run */
    size_t heap_limit;       /* 0 lets the trace decide */
    double timeout;          /* seconds that one call may take */
    uint32_t check_every;    /* requests between calls of mm_check, or 0 for none */
    uint32_t break_line;     /* trap before this line's request, or 0 */
    bool in_process;         /* no child process, and so no protection from a crash or a hang */
    bool touch;              /* use the payloads while timing */
    bool silent;             /* discard what the allocator prints */
    const fault_t *suspect;  /* a fault from an earlier run, to look for after every request */
    placement_t *placements; /* shared memory to fill for each op of the first pass, or NULL */
} plan_t;

#endif
