#include "replay.h"

#include <sys/mman.h>

#include "driver/os/util.h"
#include "redzone.h"
#include "sandbox.h"
#include "timing.h"
#include "verify.h"

enum {
    MIB = 1 << 20,
    BASE_BYTES = 256 * MIB,
    BYTES_PER_BYTE_REQUESTED = 4,
    BYTES_PER_REQUEST = 16 * 1024
};

/* Many allocators keep offsets in 32 bits, and a 32-bit process needs room for libc's heap too. */
static const size_t LARGEST_HEAP = (size_t)(NATIVE_BITS == 32 ? 1536 : 4095) * MIB;

/* Asks for half as much again, to leave space for the driver's own tables. */
static bool can_reserve(size_t bytes)
{
    bytes += bytes / 2;
    void *const memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory != MAP_FAILED && munmap(memory, bytes) == 0; // NOLINT(performance-no-int-to-ptr)
}

size_t replay_heap_limit(const trace_t *trace, const plan_t *plan)
{
    if (plan->heap_limit != 0)
        return plan->heap_limit;
    /* Enough for an allocator that reuses nothing and adds a lot of padding. */
    uint64_t wanted = BASE_BYTES + BYTES_PER_BYTE_REQUESTED * trace->total_bytes +
                      (uint64_t)BYTES_PER_REQUEST * trace->requests;
    wanted -= wanted % MIB;
    if (trace->course_limit > trace->peak_bytes)
        wanted = trace->course_limit;
    size_t limit = wanted < LARGEST_HEAP ? (size_t)wanted : LARGEST_HEAP;
    while (limit / 2 > trace->peak_bytes + MIB && !can_reserve(limit))
        limit /= 2;
    return limit;
}

bool replay_heap_is_full(const result_t *result)
{
    return result->refused_sbrk > 0 && (wide_t)result->refused_sbrk <= result->heap_limit;
}

/* The second pass finds state that mm_init does not reset. The last pass finds bugs that appear
 * only after many replays, which the timed pass does not check for. */
static void run_passes(const trace_t *trace, const plan_t *plan, result_t *result)
{
    sandbox_open_heap(plan, result);
    bool passed = verify_pass(trace, plan, PASS_FIRST, result);
    const streams_t streams = sandbox_mute();
    for (pass_t pass = PASS_SECOND; passed && pass <= plan->last_pass; pass++)
        passed = pass == PASS_TIMED ? timing_pass(trace, plan, result)
                                    : verify_pass(trace, plan, pass, result);
    output_restore(streams);
    redzone_close();
}

result_t replay_trace(const trace_t *trace, const plan_t *plan)
{
    return sandbox_run(run_passes, trace, plan, replay_heap_limit(trace, plan));
}

result_t replay_find_cause(const trace_t *trace, plan_t plan, const result_t *noticed)
{
    const fault_kind_t kind = noticed->fault.kind;
    if (kind != FAULT_DAMAGE && kind != FAULT_WRITE_OUTSIDE && kind != FAULT_CHECK)
        return *noticed;
    plan.suspect = &noticed->fault;
    plan.last_pass = noticed->at.pass;
    result_t caused = replay_trace(trace, &plan);
    caused.fault.noticed_line = noticed->request.line;
    return caused.fault.kind == kind ? caused : *noticed;
}

static void exercise(const trace_t *trace, const plan_t *plan, result_t *result)
{
    sandbox_open_heap(plan, result);
    const streams_t streams = sandbox_mute();
    timing_exercise(trace, plan);
    output_restore(streams);
    redzone_close();
}

void replay_for_profiler(const trace_t *trace, plan_t plan)
{
    plan.in_process = true; /* gprof sees only this process */
    sandbox_run(exercise, trace, &plan, replay_heap_limit(trace, &plan));
}

bool replay_kept_state(const result_t *result)
{
    const wide_t *const growth = result->growth;
    return growth[PASS_SECOND] != growth[PASS_FIRST] ||
           (growth[PASS_LAST] != 0 && growth[PASS_LAST] != growth[PASS_FIRST]);
}
