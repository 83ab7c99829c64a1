/* Runs traces under the course's conditions: in order, in one process, on the heap of the handout's
 * memlib. The addresses and contents of payloads are still fully checked. */
#ifndef DRIVER_AS_COURSE_H
#define DRIVER_AS_COURSE_H

#include "plan.h"

typedef struct {
    const trace_t *traces; /* a trace with no ops is skipped */
    size_t count;
    size_t heap_limit;
    bool heap_per_trace; /* the course makes a new heap for each trace */
    /* Called in the child process before each trace; may be NULL. */
    void (*starts)(const void *context, size_t number);
    const void *context;
} sequence_t;

/* Fills in a result for each trace. After a fault, the next trace starts in a new process. After a
 * hang, the remaining traces use `timeout_after_hang` as their timeout. */
void as_course_run(const sequence_t *sequence, plan_t plan, double timeout_after_hang,
                   result_t *results);

#endif
