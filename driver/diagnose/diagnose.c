#include "diagnose.h"

#include <signal.h>
#include <string.h>

#include "driver/os/clock.h"
#include "driver/os/util.h"
#include "driver/replay/redzone.h"
#include "driver/replay/replay.h"
#include "driver/replay/sandbox.h"
#include "driver/replay/verify.h"
#include "memlib.h"
#include "watch.h"

/* A watched call is slow, and one that loops is stopped by counting. This is for one that waits. */
static const double WATCHED_TIMEOUT = 2;

typedef struct {
    const trace_t *trace;
    plan_t plan;
    build_t *build;
    const char *library; /* the watched build that the clues come from, or NULL */
    const result_t *failure;
    clues_t clues;
} diagnosis_t;

static bool ran_out(const result_t *result)
{
    return result->fault.kind == FAULT_SLOW || result->fault.kind == FAULT_MEMORY;
}

static watch_result_t watch(const diagnosis_t *in, const char *library, experiment_t experiment)
{
    plan_t plan = in->plan;
    plan.library = library;
    return watch_run(in->trace, plan, in->failure, &experiment);
}

static remedy_t remedy_of(const result_t *result)
{
    return result->fault.kind == FAULT_NONE ? CURES : ran_out(result) ? UNTESTED : DOES_NOT_CURE;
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
        (access->kind != ACCESS_READ && access->kind != ACCESS_WRITE))
        return false;
    if (access->size > sizeof(uint64_t)) /* a copy may have failed at either end */
        return true;
    return fault->has_address ? fault->address - access->address < access->size
                              : access->address - result->heap_start >= access->heap_size;
}

static bool same_accesses(const watch_result_t *a, const watch_result_t *b)
{
    return a->digest == b->digest && a->result.refused_sbrk == b->result.refused_sbrk &&
           (!is_fatal(&a->last, &a->result) || a->last.address == b->last.address);
}

/* A doubtful read is harmless if the run makes the same accesses whatever that read finds. */
static access_t first_wrong(const diagnosis_t *in, const watch_result_t *seen)
{
    for (const access_t *doubt = seen->doubts; doubt < seen->doubts + seen->doubt_count; doubt++) {
        const watch_result_t other =
            watch(in, in->library, (experiment_t){.inverted = doubt->code});
        if (ran_out(&other.result))
            return (access_t){.kind = ACCESS_NONE};
        if (!same_accesses(seen, &other))
            return *doubt;
    }
    return seen->wrong_write;
}

static access_t last_access(const watch_result_t *seen)
{
    access_t last = seen->last;
    switch (seen->result.fault.kind) {
    case FAULT_CRASH:
    case FAULT_EXIT:
    case FAULT_HANG:
        if (last.kind == ACCESS_RETURN) /* the crash was in the driver */
            last.kind = ACCESS_NONE;
        else if (last.kind != ACCESS_STOP && !is_fatal(&last, &seen->result))
            last.kind = ACCESS_STEP;
        return last;
    case FAULT_MISALIGNED:
    case FAULT_OUTSIDE:
    case FAULT_OVERLAP:
        return last;
    case FAULT_DAMAGE:
        return seen->wrong_write.kind == ACCESS_NONE ? seen->last_copy
                                                     : (access_t){.kind = ACCESS_NONE};
    default:
        return (access_t){.kind = ACCESS_NONE};
    }
}

static access_t as_target(access_t access)
{
    return access.kind == ACCESS_STEP || access.kind == ACCESS_STOP || access.kind == ACCESS_NONE
               ? (access_t){.kind = ACCESS_NONE}
               : access;
}

static void gather(diagnosis_t *in, const char *library, const watch_result_t *seen)
{
    clues_t *const clues = &in->clues;
    clues->rerun = fails_alike(&seen->result, in->failure) ? RERUN_SAME : RERUN_OTHER;
    in->library = library;
    clues->watched = seen->result;
    clues->depth = seen->depth;
    clues->loop_read = seen->loop_read;
    clues->first_wrong.access = first_wrong(in, seen);
    clues->last.access = last_access(seen);
    if (clues->last.access.kind == ACCESS_RETURN && clues->rerun == RERUN_SAME)
        clues->header = seen->header;

    const experiment_t sources = {
        .targets = {as_target(clues->first_wrong.access), as_target(clues->last.access)}};
    if (sources.targets[0].kind != ACCESS_NONE || sources.targets[1].kind != ACCESS_NONE) {
        const watch_result_t traced = watch(in, library, sources);
        clues->first_wrong.source = traced.sources[0];
        clues->last.source = traced.sources[1];
    }
}

/* ---- Remedies ---- */

static remedy_t try_build(const diagnosis_t *in, variant_t variant)
{
    plan_t plan = in->plan;
    plan.library = hooks_library(in->build, variant);
    if (plan.library == NULL)
        return UNTESTED;
    const result_t result = replay_trace(in->trace, &plan);
    return remedy_of(&result);
}

static struct {
    unsigned char *bytes; /* shared: the heap as the first pass leaves it */
    size_t size;
    pass_t pass;
} handover;

static void run_first_pass(const trace_t *trace, const plan_t *plan, result_t *result)
{
    const unsigned char *const heap = sandbox_open_heap(plan, result);
    verify_pass(trace, plan, PASS_FIRST, result);
    memcpy(handover.bytes, heap, smaller_of(handover.size, mem_heapsize()));
}

static void run_later_pass(const trace_t *trace, const plan_t *plan, result_t *result)
{
    unsigned char *const heap = sandbox_open_heap(plan, result);
    redzone_reset(REDZONE_OFF);
    memcpy(heap, handover.bytes, handover.size);
    verify_pass(trace, plan, handover.pass, result);
}

/* A later pass differs from the first in its payloads, in the heap's old bytes and in the
 * allocator's globals. A new process that inherits the heap differs in all but the last. */
static remedy_t try_fresh_globals(const diagnosis_t *in, pass_t pass)
{
    const size_t limit = (size_t)in->failure->heap_limit;
    handover.size = (size_t)in->failure->heap_bytes;
    handover.bytes = sandbox_share(handover.size + 1);
    handover.pass = pass;
    sandbox_run(run_first_pass, in->trace, &in->plan, limit);
    const result_t result = sandbox_run(run_later_pass, in->trace, &in->plan, limit);
    sandbox_unshare(handover.bytes, handover.size + 1);
    return remedy_of(&result);
}

/* ---- Source lines ---- */

static void add_sites(clues_t *clues, const callers_t *code)
{
    for (size_t i = 0; i < MAX_FRAMES && code->frames[i] != 0; i++)
        clues->symbols[clues->symbol_count++].site = code->frames[i];
}

static void find_symbols(diagnosis_t *in)
{
    clues_t *const clues = &in->clues;
    const access_t *const accesses[] = {&clues->first_wrong.access, &clues->first_wrong.source,
                                        &clues->last.access,        &clues->last.source,
                                        &clues->loop_read,          &clues->header};
    for (size_t i = 0; i < sizeof accesses / sizeof(access_t *); i++) {
        add_sites(clues, &accesses[i]->code);
        add_sites(clues, &accesses[i]->origin.code);
    }
    symbols_find(in->build->source, in->library, clues->symbols, clues->symbol_count);
}

/* ---- The whole ---- */

static bool is_worth_watching(const result_t *failure)
{
    const bool refused = failure->fault.kind == FAULT_NULL || failure->fault.kind == FAULT_INIT;
    return failure->at.allocator == MM && !(refused && replay_heap_is_full(failure)) &&
           failure->fault.kind != FAULT_NO_REALLOC && failure->fault.kind != FAULT_NOT_NULL &&
           !ran_out(failure);
}

static void watch_builds(diagnosis_t *in)
{
    const char *const library = hooks_library(in->build, VARIANT_WATCHED);
    in->clues.rerun = RERUN_NOT_BUILT;
    if (library == NULL)
        return;
    const watch_result_t seen = watch(in, library, (experiment_t){0});
    in->clues.rerun = ran_out(&seen.result) ? RERUN_TOO_SLOW : RERUN_PASSED;
    if (ran_out(&seen.result))
        return;
    if (seen.result.fault.kind != FAULT_NONE) {
        gather(in, library, &seen);
        return;
    }

    in->clues.no_optimisation = try_build(in, VARIANT_UNOPTIMISED);
    if (in->clues.no_optimisation == CURES)
        in->clues.no_strict_aliasing = try_build(in, VARIANT_ALIASING);
    const char *const fast = hooks_library(in->build, VARIANT_WATCHED_FAST);
    if (fast != NULL) {
        const watch_result_t optimised = watch(in, fast, (experiment_t){0});
        in->clues.optimised = fails_alike(&optimised.result, in->failure);
        if (in->clues.optimised)
            gather(in, fast, &optimised);
    }
}

clues_t diagnose_fault(const trace_t *trace, const plan_t *plan, build_t *build,
                       const result_t *failure, double *seconds)
{
    diagnosis_t in = {.trace = trace, .plan = *plan, .build = build, .failure = failure};
    in.plan.deadline = deadline_in(*seconds);
    in.plan.timeout = WATCHED_TIMEOUT;
    in.plan.last_pass = failure->at.pass < PASS_TIMED ? PASS_SECOND : PASS_LAST;
    if (*seconds <= 0 || !is_worth_watching(failure))
        return in.clues;

    watch_builds(&in);
    /* A timed replay cannot be run alone, but the checked one that stood for it can. */
    const bool stood_for = failure->at.pass == PASS_TIMED && in.library != NULL;
    const pass_t pass = stood_for ? in.clues.watched.at.pass : failure->at.pass;
    if (pass == PASS_SECOND || pass == PASS_LAST)
        in.clues.fresh_globals = try_fresh_globals(&in, pass);
    find_symbols(&in);
    *seconds = deadline_seconds_left(in.plan.deadline, 0);
    return in.clues;
}
