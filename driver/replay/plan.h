/* How a trace is to be run. */
#ifndef DRIVER_PLAN_H
#define DRIVER_PLAN_H

#include "checker.h"
#include "driver/os/clock.h"
#include "result.h"

/* Where a request left its block, and how large the heap was then. */
typedef struct {
    size_t offset;
    size_t heap_bytes;
} placement_t;

/* What a checked pass keeps in the payloads. */
typedef enum {
    FILL_NOISE,
    FILL_ID, /* the low byte of the block's id, as the classic driver does */
    FILL_NONE
} fill_t;

/* The fields after `timeout` are 0 in a plain rerun, which is silent and has a process of its own.
 */
typedef struct {
    const char *library;     /* the allocator's build, or NULL for the one that is linked in */
    const char *folder;      /* the empty one that it runs in */
    uint64_t heap_address;   /* where it expects the heap, or 0 */
    size_t heap_limit;       /* 0 lets the trace decide */
    size_t alignment;        /* that payloads must have */
    allocators_t allocators; /* those to time */
    bool touch;              /* use the payloads while timing */
    uint32_t check_every;    /* requests between calls of the checker, or 0 for none */
    checker_t checker;
    bool realloc_0_is_null; /* mm_realloc(p, 0) must return NULL */
    pass_t last_pass;
    double timeout;      /* processor time that one call may take */
    deadline_t deadline; /* when the run is stopped */
    uint32_t break_line; /* trap before this line's request, or 0 */
    bool in_process;     /* no child process, and so no protection from a crash or a hang */
    bool as_course;      /* the heap is that of the handout's memlib, which the library holds */
    fill_t fill;
    bool show_output;        /* do not discard what the allocator prints in the first pass */
    const char *held_output; /* a file that takes that output for now, or NULL */
    const fault_t *suspect;  /* a fault from an earlier run, to look for after every request */
    placement_t *placements; /* shared memory to fill for each op of the first pass, or NULL */
} plan_t;

#endif
