/* The settings for running a trace. */
#ifndef DRIVER_PLAN_H
#define DRIVER_PLAN_H

#include "checker.h"
#include "driver/os/clock.h"
#include "result.h"

/* The heap offset of a request's payload, and the heap's size after that request. */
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

/* For a plain rerun, which prints nothing and runs in a child process, leave the fields after
 * `timeout` as 0. */
typedef struct {
    const char *library;     /* the compiled allocator, or NULL for the built-in one */
    const char *folder;      /* an empty working folder for the allocator */
    uint64_t heap_address;   /* where the allocator expects the heap, or 0 */
    size_t heap_limit;       /* 0 means that the limit is computed from the trace */
    size_t alignment;        /* required of every payload */
    allocators_t allocators; /* the allocators to time */
    bool touch;              /* use the payloads while timing */
    uint32_t check_every;    /* requests between calls of the checker, or 0 for none */
    checker_t checker;
    bool realloc_0_is_null; /* mm_realloc(p, 0) must return NULL */
    pass_t last_pass;
    double timeout;      /* the CPU seconds that one call may take */
    deadline_t deadline; /* when the run is stopped */
    uint32_t break_line; /* trap before this line's request, or 0 */
    bool in_process;     /* no child process, and so no protection from a crash or a hang */
    bool as_course;      /* use the handout's memlib, which must be in `library` */
    fill_t fill;
    bool show_output;        /* do not discard what the allocator prints in the first pass */
    const char *held_output; /* a file that buffers that output, or NULL */
    const fault_t *suspect;  /* a fault from an earlier run, to look for after every request */
    placement_t *placements; /* shared memory to fill for each op of the first pass, or NULL */
} plan_t;

#endif
