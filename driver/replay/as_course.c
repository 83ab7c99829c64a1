#include "as_course.h"

#include <err.h>
#include <string.h>

#include "heap.h"
#include "sandbox.h"
#include "timing.h"
#include "verify.h"

typedef struct {
    size_t next; /* the index of the trace that is running */
    bool opening_heap;
    result_t results[];
} shared_t;

static const sequence_t *current_sequence;
static shared_t *shared;

/* A course's driver checks the first pass. It measures the heap after a second pass, which does not
 * write the payloads. Then it times the trace. */
static bool run_passes(const trace_t *trace, const plan_t *plan, result_t *result)
{
    plan_t unfilled = *plan;
    unfilled.fill = FILL_NONE;
    if (!verify_pass(trace, plan, PASS_FIRST, result))
        return false;
    const streams_t streams = sandbox_mute();
    bool passed = verify_pass(trace, &unfilled, PASS_SECOND, result);
    if (passed)
        result->heap_bytes = heap_size();
    passed = passed && (plan->last_pass < PASS_TIMED || timing_pass(trace, plan, result));
    output_restore(streams);
    return passed;
}

static void run_until_fault(const trace_t *unused, const plan_t *plan, result_t *result)
{
    (void)unused;
    const struct mdriver_memlib *const memlib = allocators_memlib(plan->library);
    heap_use(memlib);
    for (bool open = false; shared->next < current_sequence->count; shared->next++) {
        const trace_t *const trace = &current_sequence->traces[shared->next];
        if (trace->op_count == 0)
            continue;
        if (current_sequence->starts != NULL)
            current_sequence->starts(current_sequence->context, shared->next);
        *result = (result_t){.at.replay = result->at.replay,
                             .heap_limit = result->heap_limit,
                             .timeout = result->timeout};
        shared->opening_heap = true;
        if (open && current_sequence->heap_per_trace)
            memlib->close();
        if (!open || current_sequence->heap_per_trace)
            memlib->open();
        open = true;
        shared->opening_heap = false;
        if (!run_passes(trace, plan, result))
            return;
        shared->results[shared->next] = *result;
    }
}

void as_course_run(const sequence_t *sequence, plan_t plan, double timeout_after_hang,
                   result_t *results)
{
    const size_t bytes = sizeof *shared + sequence->count * sizeof *results;
    current_sequence = sequence;
    shared = sandbox_share(bytes);
    plan.as_course = true;
    while (shared->next < sequence->count) {
        result_t last = sandbox_run(run_until_fault, &(trace_t){0}, &plan, sequence->heap_limit);
        if (shared->opening_heap && last.fault.kind != FAULT_SLOW)
            errx(EXIT_TROUBLE, "the handout's mem_init could not make a heap on this machine");
        if (shared->next == sequence->count)
            break;
        if (sequence->traces[shared->next].op_count != 0)
            last.request = trace_request(&sequence->traces[shared->next], last.at.op);
        if (last.fault.kind == FAULT_HANG)
            plan.timeout = timeout_after_hang;
        shared->results[shared->next++] = last;
        if (last.fault.kind == FAULT_SLOW)
            break;
    }
    memcpy(results, shared->results, sequence->count * sizeof *results);
    sandbox_unshare(shared, bytes);
}
