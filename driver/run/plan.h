/* How a trace is to be run. */
#ifndef DRIVER_PLAN_H
#define DRIVER_PLAN_H

#include <stdbool.h>
#include <stdint.h>

#include "driver/run/result.h"
#include "driver/subject/allocators.h"
#include "driver/subject/subject.h"

/* Where a request left its block, and how large the heap was then. */
typedef struct {
    size_t offset;
    size_t heap_bytes;
} placement_t;

typedef struct {
    const subject_t *subject;
    const char *library;     /* its build, or NULL for the one that is linked in */
    const char *check_name;  /* its checker's */
    uint64_t heap_address;   /* where it expects the heap, or 0 */
    const char *folder;      /* the empty one that it runs in */
    double deadline;         /* when, by seconds_now, its budget is spent; or 0 */
    double budget;           /* the seconds that it was given */
    allocators_t allocators; /* those to time; with none, only the first two passes run */
    size_t heap_limit;       /* 0 lets the trace decide */
    double timeout;          /* seconds that one call may take */
    uint32_t check_every;    /* requests between calls of the checker, or 0 for none */
    uint32_t break_line;     /* trap before this line's request, or 0 */
    bool in_process;         /* no child process, and so no protection from a crash or a hang */
    bool touch;              /* use the payloads while timing */
    bool silent;             /* discard what the allocator prints */
    const fault_t *suspect;  /* a fault from an earlier run, to look for after every request */
    placement_t *placements; /* shared memory to fill for each op of the first pass, or NULL */
} plan_t;

static inline size_t plan_alignment(const plan_t *plan)
{
    return plan->subject->course.constants.alignment;
}

#endif
