#include "diagnose.h"

#include <signal.h>
#include <string.h>

#include "driver/util.h"
#include "fence.h"
#include "judge.h"
#include "memlib.h"
#include "sandbox.h"
#include "verify.h"
#include "watch.h"

/* A watched call is slow, and one that loops is stopped by counting. This is for one that waits. */
static const double WATCHED_TIMEOUT = 2;

typedef struct {
    const trace_t *trace;
    plan_t plan;
    const result_t *verdict;
    clues_t clues;
} inquiry_t;

static bool is_late(const result_t *result)
{
    return result->fault.kind == FAULT_SLOW;
}

static sighting_t watch(const inquiry_t *in, const char *library, experiment_t experiment)
{
    plan_t plan = in->plan;
    plan.library = library;
    return watch_run(in->trace, &plan, in->verdict, &experiment);
}

static remedy_t remedy_of(const result_t *result)
{
    return result->fault.kind == FAULT_NONE ? CURES : is_late(result) ? UNTESTED : DOES_NOT_CURE;
}

static bool fails_alike(const result_t *a, const result_t *b)
{
    return a->fault.kind == b->fault.kind && a->at.op == b->at.op &&
           a->at.activity == b->at.activity;
}

/* ---- The accesses ---- */

/* Whether the last access is what the crash came from. */
static bool is_fatal(const access_t *access, const result_t *result)
{
    const fault_t *const fault = &result->fault;
    if (fault->kind != FAULT_CRASH || (fault->code != SIGSEGV && fault->code != SIGBUS) ||
        (access->deed != DEED_READ && access->deed != DEED_WRITE))
        return false;
    if (access->size > sizeof(uint64_t)) /* a copy may have failed at either end */
        return true;
    return fault->has_address ? fault->address - access->address < access->size
                              : access->address - result->heap_start >= access->heap_size;
}

static bool same_course(const sighting_t *a, const sighting_t *b)
{
    return a->digest == b->digest && a->result.refused_sbrk == b->result.refused_sbrk &&
           (!is_fatal(&a->last, &a->result) || a->last.address == b->last.address);
}

/* A doubtful read is harmless if the run makes the same accesses whatever that read finds. */
static access_t first_wrong(const inquiry_t *in, const sighting_t *seen)
{
    for (const access_t *doubt = seen->doubts; doubt < seen->doubts + seen->doubt_count; doubt++) {
        const sighting_t other =
            watch(in, in->clues.library, (experiment_t){.inverted = doubt->code});
        if (is_late(&other.result))
            return (access_t){.deed = DEED_NONE};
        if (!same_course(seen, &other))
            return *doubt;
    }
    return seen->wrong_write;
}

static access_t last_deed(const sighting_t *seen)
{
    access_t last = seen->last;
    switch (seen->result.fault.kind) {
    case FAULT_CRASH:
    case FAULT_EXIT:
    case FAULT_HANG:
        if (last.deed == DEED_RETURN) /* it was the driver that came to grief */
            last.deed = DEED_NONE;
        else if (last.deed != DEED_STOP && !is_fatal(&last, &seen->result))
            last.deed = DEED_STEP;
        return last;
    case FAULT_MISALIGNED:
    case FAULT_OUTSIDE:
    case FAULT_OVERLAP:
        return last;
    case FAULT_DAMAGE:
        return seen->wrong_write.deed == DEED_NONE ? seen->last_copy
                                                   : (access_t){.deed = DEED_NONE};
    default:
        return (access_t){.deed = DEED_NONE};
    }
}

static access_t as_target(access_t access)
{
    return access.deed == DEED_STEP || access.deed == DEED_STOP || access.deed == DEED_NONE
               ? (access_t){.deed = DEED_NONE}
               : access;
}

static void gather(inquiry_t *in, const char *library, const sighting_t *seen)
{
    clues_t *const clues = &in->clues;
    clues->rerun = fails_alike(&seen->result, in->verdict) ? RERUN_SAME : RERUN_OTHER;
    clues->library = library;
    clues->watched = seen->result;
    clues->depth = seen->depth;
    clues->loop_read = seen->loop_read;
    clues->first_wrong.access = first_wrong(in, seen);
    clues->last.access = last_deed(seen);
    if (clues->last.access.deed == DEED_RETURN && clues->rerun == RERUN_SAME)
        clues->header = seen->header;

    const experiment_t sources = {
        .targets = {as_target(clues->first_wrong.access), as_target(clues->last.access)}};
    if (sources.targets[0].deed != DEED_NONE || sources.targets[1].deed != DEED_NONE) {
        const sighting_t traced = watch(in, library, sources);
        clues->first_wrong.source = traced.sources[0];
        clues->last.source = traced.sources[1];
    }
}

/* ---- Remedies ---- */

static remedy_t try_build(const inquiry_t *in, build_t build)
{
    plan_t plan = in->plan;
    plan.library = hooks_library(plan.subject, build);
    if (plan.library == NULL)
        return UNTESTED;
    const result_t result = judge_run(in->trace, &plan);
    return remedy_of(&result);
}

static struct {
    unsigned char *bytes; /* shared: the heap as the first pass leaves it */
    size_t size;
    pass_t pass;
} handover;

static void run_first_pass(const trace_t *trace, const plan_t *plan, result_t *result)
{
    const unsigned char *const heap = judge_open_heap(plan, result);
    verify_pass(trace, plan, PASS_FIRST, result);
    memcpy(handover.bytes, heap, smaller_of(handover.size, mem_heapsize()));
}

static void run_later_pass(const trace_t *trace, const plan_t *plan, result_t *result)
{
    unsigned char *const heap = judge_open_heap(plan, result);
    fence_reset(FENCE_DOWN);
    memcpy(heap, handover.bytes, handover.size);
    verify_pass(trace, plan, handover.pass, result);
}

/* A later pass differs from the first in its payloads, in the heap's old bytes and in the
 * allocator's globals. A new process that inherits the heap differs in all but the last. */
static remedy_t try_fresh_globals(const inquiry_t *in, pass_t pass)
{
    const result_t start = {.at = {.op = in->trace->ops}, .heap_limit = in->verdict->heap_limit};
    handover.size = in->verdict->heap_bytes;
    handover.bytes = sandbox_share(handover.size + 1);
    handover.pass = pass;
    result_t result = start;
    sandbox_run(run_first_pass, in->trace, &in->plan, &result);
    result = start;
    sandbox_run(run_later_pass, in->trace, &in->plan, &result);
    sandbox_unshare(handover.bytes, handover.size + 1);
    return remedy_of(&result);
}

/* ---- The inquiry ---- */

static bool is_worth_watching(const result_t *verdict)
{
    const bool refused = verdict->fault.kind == FAULT_NULL || verdict->fault.kind == FAULT_INIT;
    return verdict->at.allocator == MM && !(refused && judge_heap_is_full(verdict)) &&
           verdict->fault.kind != FAULT_NO_REALLOC && !is_late(verdict);
}

static void watch_builds(inquiry_t *in)
{
    const char *const library = hooks_library(in->plan.subject, BUILD_WATCHED);
    in->clues.rerun = RERUN_NOT_BUILT;
    if (library == NULL)
        return;
    const sighting_t seen = watch(in, library, (experiment_t){0});
    in->clues.rerun = is_late(&seen.result) ? RERUN_TOO_SLOW : RERUN_PASSED;
    if (is_late(&seen.result))
        return;
    if (seen.result.fault.kind != FAULT_NONE) {
        gather(in, library, &seen);
        return;
    }

    in->clues.no_optimisation = try_build(in, BUILD_UNOPTIMISED);
    if (in->clues.no_optimisation == CURES)
        in->clues.no_strict_aliasing = try_build(in, BUILD_ALIASING);
    const char *const fast = hooks_library(in->plan.subject, BUILD_WATCHED_FAST);
    if (fast != NULL) {
        const sighting_t optimised = watch(in, fast, (experiment_t){0});
        if (fails_alike(&optimised.result, in->verdict))
            gather(in, fast, &optimised);
    }
}

clues_t diagnose_fault(const trace_t *trace, const plan_t *plan, const result_t *verdict,
                       double *seconds)
{
    inquiry_t in = {.trace = trace, .plan = *plan, .verdict = verdict};
    in.plan.deadline = seconds_now() + *seconds;
    in.plan.timeout = WATCHED_TIMEOUT;
    in.plan.silent = true;
    in.plan.placements = NULL;
    in.plan.break_line = 0;
    if (verdict->at.pass < PASS_TIMED)
        in.plan.allocators.count = 0;
    if (*seconds <= 0 || plan->in_process || !is_worth_watching(verdict))
        return in.clues;

    watch_builds(&in);
    /* A timed replay cannot be run alone, but the checked one that stood for it can. */
    const bool stood_for = verdict->at.pass == PASS_TIMED && in.clues.library != NULL;
    const pass_t pass = stood_for ? in.clues.watched.at.pass : verdict->at.pass;
    if (pass == PASS_SECOND || pass == PASS_LAST)
        in.clues.fresh_globals = try_fresh_globals(&in, pass);
    *seconds = in.plan.deadline - seconds_now();
    return in.clues;
}
