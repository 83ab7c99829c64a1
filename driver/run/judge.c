#include "judge.h"

#include <sys/mman.h>

#include "driver/run/fence.h"
#include "driver/run/sandbox.h"
#include "driver/run/timing.h"
#include "driver/run/verify.h"
#include "driver/util.h"

#ifndef PROFILING
#define PROFILING false
#endif

enum { MIB = 1 << 20, LEAST_ROOM = 256 * MIB, ROOM_A_BYTE = 4, ROOM_A_REQUEST = 16 * 1024 };

/* Many allocators keep offsets in 32 bits, and a 32-bit process needs room for libc's heap too. */
static const size_t LARGEST_HEAP = (size_t)(NATIVE_BITS == 32 ? 1536 : 4095) * MIB;

/* With some to spare, for the driver's own tables. */
static bool can_reserve(size_t bytes)
{
    bytes += bytes / 2;
    void *const memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory != MAP_FAILED && munmap(memory, bytes) == 0; // NOLINT(performance-no-int-to-ptr)
}

size_t judge_heap_limit(const trace_t *trace, const plan_t *plan)
{
    if (plan->heap_limit != 0)
        return plan->heap_limit;
    /* Enough for an allocator that reuses nothing, and pads much. */
    uint64_t wanted =
        LEAST_ROOM + ROOM_A_BYTE * trace->total_bytes + (uint64_t)ROOM_A_REQUEST * trace->requests;
    wanted -= wanted % MIB;
    if (trace->course_limit > trace->peak_bytes)
        wanted = trace->course_limit;
    size_t limit = wanted < LARGEST_HEAP ? (size_t)wanted : LARGEST_HEAP;
    while (limit / 2 > trace->peak_bytes + MIB && !can_reserve(limit))
        limit /= 2;
    return limit;
}

unsigned char *judge_open_heap(const plan_t *plan, result_t *result)
{
    unsigned char *const heap = fence_open(result->heap_limit, plan);
    result->heap_start = (uintptr_t)heap;
    return heap;
}

bool judge_heap_is_full(const result_t *result)
{
    return result->refused_sbrk > 0 && (size_t)result->refused_sbrk <= result->heap_limit;
}

/* The second pass finds state that mm_init fails to reset. The last finds what takes many replays
 * to go wrong, and so would have earned its speed unchecked. */
static void run_passes(const trace_t *trace, const plan_t *plan, result_t *result)
{
    judge_open_heap(plan, result);
    if (verify_pass(trace, plan, PASS_FIRST, result) &&
        verify_pass(trace, plan, PASS_SECOND, result) && plan->allocators.count != 0 &&
        timing_pass(trace, plan, result))
        verify_pass(trace, plan, PASS_LAST, result);
    fence_close();
}

result_t judge_run(const trace_t *trace, const plan_t *plan)
{
    result_t result = {.at = {.op = trace->ops}, .heap_limit = judge_heap_limit(trace, plan)};
    (plan->in_process ? sandbox_run_here : sandbox_run)(run_passes, trace, plan, &result);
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

static void exercise(const trace_t *trace, const plan_t *plan, result_t *result)
{
    fence_open(result->heap_limit, plan);
    timing_exercise(trace, plan);
    fence_close();
}

result_t judge_trace(const trace_t *trace, const plan_t *plan)
{
    result_t result = judge_run(trace, plan);
    const fault_kind_t kind = result.fault.kind;
    if (!plan->in_process && (kind == FAULT_DAMAGE || kind == FAULT_STRAY || kind == FAULT_CHECK))
        return find_cause(trace, *plan, &result);
    if (PROFILING && kind == FAULT_NONE && plan->allocators.count != 0)
        sandbox_run_here(exercise, trace, plan, &result); /* gprof sees only this process */
    return result;
}

bool judge_kept_state(const result_t *result)
{
    const uint64_t *const growth = result->growth;
    return growth[PASS_SECOND] != growth[PASS_FIRST] ||
           (growth[PASS_LAST] != 0 && growth[PASS_LAST] != growth[PASS_FIRST]);
}
