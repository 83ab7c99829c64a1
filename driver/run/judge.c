#include "judge.h"

#include "config.h"
#include "driver/run/fence.h"
#include "driver/run/sandbox.h"
#include "driver/run/timing.h"
#include "driver/run/verify.h"
#include "driver/util.h"

#ifndef PROFILING
#define PROFILING false
#endif

enum { ROOMY_HEAP = 100 << 20, ROOMIEST_HEAP = 1 << 30, ROOM_FACTOR = 3 };

size_t judge_heap_limit(const trace_t *trace, const plan_t *plan)
{
    if (plan->heap_limit != 0)
        return plan->heap_limit;
    if (trace->classic && trace->peak_bytes <= (uint64_t)MAX_HEAP * 4 / 5)
        return MAX_HEAP;
    const uint64_t room = ROOM_FACTOR * trace->peak_bytes;
    return room > ROOMIEST_HEAP ? ROOMIEST_HEAP : larger_of((size_t)room, ROOMY_HEAP);
}

/* The second pass finds state that mm_init fails to reset. The last finds what takes many replays
 * to go wrong, and so would have earned its speed unchecked. */
static void run_passes(const trace_t *trace, const plan_t *plan, result_t *result)
{
    result->heap_start = (uintptr_t)fence_open(result->heap_limit);
    if (verify_pass(trace, plan, PASS_FIRST, result) &&
        verify_pass(trace, plan, PASS_SECOND, result) && plan->allocators.count != 0 &&
        timing_pass(trace, plan, result))
        verify_pass(trace, plan, PASS_LAST, result);
    fence_close();
}

result_t judge_run(const trace_t *trace, const plan_t *plan)
{
    result_t result = {.at = {.op = trace->ops}, .heap_limit = judge_heap_limit(trace, plan)};
    if (plan->in_process)
        run_passes(trace, plan, &result);
    else
        sandbox_run(run_passes, trace, plan, &result);
    return result;
}

/* A second process repeats the run, and looks for this one fault after every request. */
static result_t find_cause(const trace_t *trace, plan_t plan, const result_t *noticed)
{
    plan.suspect = &noticed->fault;
    plan.silent = true;
    plan.placements = NULL;
    result_t caused = judge_run(trace, &plan);
    if (caused.fault.kind != noticed->fault.kind)
        return *noticed;
    caused.fault.noticed_line = trace_line(trace, noticed->at.op);
    caused.placed = noticed->placed;
    return caused;
}

result_t judge_trace(const trace_t *trace, const plan_t *plan)
{
    const result_t result = judge_run(trace, plan);
    const fault_kind_t kind = result.fault.kind;
    if (!plan->in_process && (kind == FAULT_DAMAGE || kind == FAULT_STRAY || kind == FAULT_CHECK))
        return find_cause(trace, *plan, &result);
    if (PROFILING && kind == FAULT_NONE) { /* gprof sees only this process */
        fence_open(result.heap_limit);
        timing_exercise(trace, plan);
        fence_close();
    }
    return result;
}
