/* Runs traces as a course's own driver does: in order in one process, on the heap of the handout's
 * memlib. Payloads and their places are still checked in full. */
#ifndef DRIVER_AS_COURSE_H
#define DRIVER_AS_COURSE_H

#include "plan.h"

typedef struct {
    const trace_t *traces; /* one with no ops is passed over */
    size_t count;
    size_t heap_limit;
    bool heap_per_trace; /* the course makes a new heap for each trace */
    void (*starts)(const void *context, size_t number); /* or NULL; it is called in the child */
    const void *context;
} sequence_t;

/* Fills in a result for each trace. After a fault, the next trace starts a new process. A hang
 * gives the later traces `timeout_after_hang`. */
void as_course_run(const sequence_t *sequence, plan_t plan, double timeout_after_hang,
                   result_t *results);

#endif
