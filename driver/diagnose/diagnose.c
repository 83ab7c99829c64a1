#include "diagnose.h"

#include <signal.h>
#include <string.h>

#include "driver/os/clock.h"
#include "driver/os/util.h"
#include "driver/replay/redzone.h"
#include "driver/replay/replay.h"
#include "driver/replay/sandbox.h"
#include "memlib.h"
#include "watch.h"

/* Calls are slow in an instrumented build, and an endless loop is stopped by counting its steps.
 * This timeout is for a call that blocks. */
static const double INSTRUMENTED_TIMEOUT = 2;

/* The first instrumented run gives the source line, so its time limit is this many times longer. */
static const double FIRST_RUN_FACTOR = 5;

typedef struct {
    const trace_t *trace;
    plan_t plan;
    build_t *build;
    const char *library;     /* the instrumented build that the clues come from, or NULL */
    const result_t *failure; /* the failure that the instrumented runs should repeat */
    double seconds;
    access_t old_global;
    clues_t clues;
} diagnosis_t;

static bool hit_limit(const result_t *result)
{
    return result->fault.kind == FAULT_SLOW || result->fault.kind == FAULT_MEMORY;
}

static watch_result_t watch(const diagnosis_t *in, const char *library, experiment_t experiment)
{
    plan_t plan = in->plan;
    plan.library = library;
    return watch_run(in->trace, plan, in->failure, &experiment);
}

static fix_result_t fix_result_of(const result_t *result)
{
    return result->fault.kind == FAULT_NONE ? FIX_WORKS
           : hit_limit(result)              ? FIX_UNTESTED
                                            : FIX_FAILS;
}

static bool same_failure(const result_t *a, const result_t *b)
{
    return a->fault.kind == b->fault.kind && a->at.op == b->at.op &&
           a->at.activity == b->at.activity;
}

/* ---- The accesses ---- */

/* Whether this access, the last one of the run, caused the crash. */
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
    case FAULT_INIT:
    case FAULT_NULL:
        if (replay_heap_is_full(&seen->result))
            return (access_t){.kind = ACCESS_NONE};
        return seen->refusal.kind != ACCESS_NONE ? seen->refusal : last;
    case FAULT_MISALIGNED:
    case FAULT_OUTSIDE:
    case FAULT_OVERLAP:
        return last;
    case FAULT_DAMAGE:
        if (seen->wrong_write.kind != ACCESS_NONE)
            return (access_t){.kind = ACCESS_NONE};
        return seen->last_copy.kind != ACCESS_NONE ? seen->last_copy : last;
    default:
        return (access_t){.kind = ACCESS_NONE};
    }
}

/* The access that does the damage: the first wrong write, or else the failure itself. */
static access_t damaging_access(const watch_result_t *seen)
{
    return seen->wrong_write.kind != ACCESS_NONE ? seen->wrong_write : last_access(seen);
}

/* Tests a suspect read by running again with its bytes inverted. The read matters if its call then
 * behaves differently, or if the damage moves. A value that is only copied, such as an unset field
 * of a struct, has neither effect. */
static bool read_matters(const diagnosis_t *in, const watch_result_t *seen, size_t index)
{
    const watch_result_t other =
        watch(in, in->library, (experiment_t){.inverted = seen->suspect_reads[index].code});
    const access_t damage = damaging_access(seen);
    const access_t other_damage = damaging_access(&other);
    if (hit_limit(&other.result))
        return false;
    return other.suspect_reads[index].end.digest != seen->suspect_reads[index].end.digest ||
           (damage.kind != ACCESS_NONE && other_damage.serial == damage.serial &&
            (other_damage.address != damage.address || other_damage.size != damage.size));
}

static access_t source_of(const diagnosis_t *in, const access_t *access)
{
    if (access->kind == ACCESS_NONE || access->kind > ACCESS_RETURN ||
        (access->kind == ACCESS_RETURN && access->address == 0))
        return (access_t){.kind = ACCESS_NONE};
    return watch(in, in->library, (experiment_t){.target = *access}).source;
}

static bool reads_unwritten_bytes(const access_t *read)
{
    return read->kind != ACCESS_NONE && !read->is_global && read->origin.writer != BY_ALLOCATOR;
}

/* ---- The cause ---- */

/* Whether the tags were already bad before this access. Bad tags that were never read count only if
 * the same call also returned a bad payload. */
static bool tags_came_before(const watch_result_t *seen, const access_t *access)
{
    const bad_tags_t *const tags = &seen->tags;
    if (tags->kind == TAGS_VALID)
        return false;
    if (access->kind == ACCESS_RETURN && same_moment(access->moment, tags->header.moment))
        return true;
    return seen->tags_used && (access->kind == ACCESS_NONE || tags->header.serial < access->serial);
}

static void find_first_access(diagnosis_t *in, const watch_result_t *seen)
{
    clues_t *const clues = &in->clues;
    const access_t damage = damaging_access(seen);
    const access_t source = seen->result.fault.kind == FAULT_HANG && damage.kind == ACCESS_STEP
                                ? seen->source
                                : source_of(in, &damage);
    access_t read = reads_unwritten_bytes(&source) ? source : (access_t){.kind = ACCESS_NONE};
    for (size_t i = 0; i < seen->suspect_read_count; i++) {
        const access_t *const suspect = &seen->suspect_reads[i];
        if (tags_came_before(seen, suspect) ||
            (reads_unwritten_bytes(&read) && read.serial < suspect->serial))
            break;
        if (suspect->serial == read.serial || read_matters(in, seen, i)) {
            read = *suspect;
            read.influence = suspect->serial == source.serial ? source.influence : NO_INFLUENCE;
            break;
        }
    }

    const bool has_read = read.kind != ACCESS_NONE;
    if (tags_came_before(seen, has_read ? &read : &damage)) {
        clues->cause = CAUSE_BAD_TAGS;
        clues->tags = seen->tags;
        clues->first = seen->tags.header;
    } else if (has_read) {
        clues->cause = CAUSE_WRONG_READ;
        clues->first = read;
        clues->source = source_of(in, &read);
        if (clues->source.is_global && clues->source.origin.moment.activity == IN_INIT)
            clues->source.kind = ACCESS_NONE; /* the global only holds the address of a table */
    } else if (damage.kind != ACCESS_NONE) {
        clues->cause = seen->wrong_write.kind != ACCESS_NONE ? CAUSE_WRONG_WRITE : CAUSE_FAILURE;
        clues->first = damage;
        clues->copied = seen->last_copy.kind != ACCESS_NONE;
        clues->source = source;
    }
}

static block_state_t block_before(const diagnosis_t *in, wide_t address)
{
    const clues_t *const clues = &in->clues;
    if (address - clues->instrumented.heap_start >= clues->first.heap_size)
        return (block_state_t){.kind = BLOCK_UNKNOWN};
    return watch(in, in->library, (experiment_t){.call = clues->first.moment, .address = address})
        .block;
}

/* Looks at the heap as it was before the call that went wrong. */
static void find_block(diagnosis_t *in)
{
    clues_t *const clues = &in->clues;
    const block_state_t taken = block_before(in, clues->first.end.payload);
    if (taken.kind > BLOCK_FREE && taken.reader.frames[0] != 0) {
        access_t returned = clues->first;
        returned.kind = returned.end.serial != 0 ? ACCESS_RETURN : ACCESS_NONE;
        returned.serial = returned.end.serial;
        returned.address = taken.address;
        returned.size = 0;
        clues->cause = CAUSE_WRONG_BLOCK;
        clues->block = taken;
        clues->source = source_of(in, &returned);
        if (clues->source.value != taken.address || taken.kind == BLOCK_TOO_SMALL)
            /* The source is useful only if it points to the block. */
            clues->source.kind = ACCESS_NONE;
    } else if (clues->source.kind != ACCESS_NONE &&
               !same_moment(clues->source.origin.moment, clues->first.moment)) {
        const block_state_t target = block_before(in, clues->source.value);
        if (target.kind > BLOCK_TOO_SMALL)
            clues->block = target;
    } else if (clues->first.kind == ACCESS_RETURN &&
               clues->instrumented.fault.kind != FAULT_DAMAGE) {
        clues->block = taken;
    }
}

static void gather_clues(diagnosis_t *in, const char *library, watch_result_t seen)
{
    clues_t *const clues = &in->clues;
    clues->rerun = same_failure(&seen.result, in->failure) ? RERUN_SAME : RERUN_OTHER;
    clues->instrumented = seen.result;
    in->library = library;
    if (clues->rerun == RERUN_OTHER || in->failure->at.pass >= PASS_TIMED) {
        in->failure = &clues->instrumented; /* so that all hooks are on near this failure */
        const watch_result_t again = watch(in, library, (experiment_t){0});
        seen = hit_limit(&again.result) ? seen : again;
    }
    clues->depth = seen.depth;
    clues->last = last_access(&seen);
    if (seen.old_global.kind != ACCESS_NONE &&
        seen.old_global.moment.replay == seen.result.at.replay)
        in->old_global = seen.old_global;
    find_first_access(in, &seen);
    if (clues->cause != CAUSE_NONE)
        find_block(in);
}

/* ---- Changes that may make the failure go away ---- */

static fix_result_t try_build(const diagnosis_t *in, variant_t variant)
{
    plan_t plan = in->plan;
    plan.last_pass = plan.last_pass < PASS_TIMED ? PASS_SECOND : PASS_LAST;
    plan.library = hooks_library(in->build, variant);
    if (plan.library == NULL)
        return FIX_UNTESTED;
    const result_t result = replay_trace(in->trace, &plan);
    return fix_result_of(&result);
}

static struct {
    unsigned char *bytes; /* shared memory: the heap's contents after the earlier replays */
    size_t size;
    uint32_t replay; /* the number of the replay that fails */
} saved_heap;

static void run_earlier_replays(const trace_t *trace, const plan_t *plan, result_t *result)
{
    const unsigned char *const heap = sandbox_open_heap(plan, result);
    for (uint32_t replay = 1; replay < saved_heap.replay; replay++)
        watch_replay(trace, *plan, replay, result);
    memcpy(saved_heap.bytes, heap, smaller_of(saved_heap.size, mem_heapsize()));
}

static void run_failing_replay(const trace_t *trace, const plan_t *plan, result_t *result)
{
    unsigned char *const heap = sandbox_open_heap(plan, result);
    redzone_reset(REDZONE_OFF);
    memcpy(heap, saved_heap.bytes, saved_heap.size);
    watch_replay(trace, *plan, saved_heap.replay, result);
}

/* Tests whether the failure comes from globals that mm_init does not reset. A later replay differs
 * from the first in three ways: its payload bytes, the heap's old contents, and the allocator's
 * globals. This runs it in a new process with a copy of the heap, so that only the globals are
 * reset. */
static fix_result_t try_fresh_globals(const diagnosis_t *in, const result_t *failure)
{
    const size_t limit = (size_t)failure->heap_limit;
    saved_heap.size = (size_t)failure->heap_bytes;
    saved_heap.bytes = sandbox_share(saved_heap.size + 1);
    saved_heap.replay = failure->at.replay;
    sandbox_run(run_earlier_replays, in->trace, &in->plan, limit);
    const result_t result = sandbox_run(run_failing_replay, in->trace, &in->plan, limit);
    sandbox_unshare(saved_heap.bytes, saved_heap.size + 1);
    return fix_result_of(&result);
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
    const access_t *const accesses[] = {&clues->first,      &clues->source,
                                        &clues->last,       &clues->tags.header,
                                        &clues->tags.other, &clues->block.header};
    for (size_t i = 0; i < sizeof accesses / sizeof(access_t *); i++) {
        add_sites(clues, &accesses[i]->code);
        add_sites(clues, &accesses[i]->origin.code);
    }
    add_sites(clues, &clues->block.reader);
    symbols_find(in->build->source, in->library, clues->symbols, clues->symbol_count);
}

/* ---- The whole diagnosis ---- */

static bool can_be_diagnosed(const result_t *failure)
{
    return failure->at.allocator == MM && failure->fault.kind != FAULT_NO_REALLOC &&
           failure->fault.kind != FAULT_NOT_NULL && !hit_limit(failure);
}

/* The instrumented build replaces memcpy with memmove, so a payload that an overlapping memcpy
 * damaged is intact there. */
static bool memmove_fixes(const watch_result_t *seen, const result_t *failure)
{
    return failure->fault.kind == FAULT_DAMAGE && seen->overlap.kind != ACCESS_NONE &&
           !same_failure(&seen->result, failure);
}

static void set_cause(clues_t *clues, cause_kind_t cause, access_t first)
{
    clues->cause = cause;
    clues->first = first;
    clues->source.kind = ACCESS_NONE;
    clues->block.kind = BLOCK_UNKNOWN;
}

static void run_instrumented_builds(diagnosis_t *in)
{
    const char *const library = hooks_library(in->build, VARIANT_INSTRUMENTED);
    in->clues.rerun = RERUN_NOT_BUILT;
    if (library == NULL)
        return;
    in->plan.deadline = deadline_in(FIRST_RUN_FACTOR * in->seconds);
    const watch_result_t seen = watch(in, library, (experiment_t){0});
    in->plan.deadline = deadline_in(hit_limit(&seen.result) ? 0 : in->seconds);
    in->clues.rerun = hit_limit(&seen.result) ? RERUN_TOO_SLOW : RERUN_PASSED;
    if (hit_limit(&seen.result))
        return;
    if (memmove_fixes(&seen, in->failure)) {
        in->library = library;
        in->clues.instrumented = seen.result;
        set_cause(&in->clues, CAUSE_OVERLAPPING_COPY, seen.overlap);
        return;
    }
    if (seen.result.fault.kind != FAULT_NONE) {
        gather_clues(in, library, seen);
        return;
    }

    in->clues.no_optimisation = try_build(in, VARIANT_UNOPTIMISED);
    if (in->clues.no_optimisation == FIX_WORKS)
        in->clues.no_strict_aliasing = try_build(in, VARIANT_ALIASING);
    const char *const fast = hooks_library(in->build, VARIANT_INSTRUMENTED_FAST);
    if (fast != NULL) {
        const watch_result_t optimised = watch(in, fast, (experiment_t){0});
        if (same_failure(&optimised.result, in->failure))
            gather_clues(in, fast, optimised);
    }
}

clues_t diagnose_fault(const trace_t *trace, const plan_t *plan, build_t *build,
                       const result_t *failure, double *seconds)
{
    diagnosis_t in = {
        .trace = trace, .plan = *plan, .build = build, .failure = failure, .seconds = *seconds};
    const deadline_t deadline = deadline_in(*seconds);
    if (!failure->fault.blocked || plan->timeout > INSTRUMENTED_TIMEOUT)
        in.plan.timeout = INSTRUMENTED_TIMEOUT;
    in.plan.last_pass = failure->at.pass;
    if (*seconds <= 0 || !can_be_diagnosed(failure))
        return in.clues;

    in.plan.deadline = deadline;
    run_instrumented_builds(&in);
    /* A timed replay cannot be run alone, but the checked replay that replaced it can. */
    if (in.failure->at.pass != PASS_FIRST && in.failure->at.pass != PASS_TIMED)
        in.clues.fresh_globals = try_fresh_globals(&in, in.failure);
    if (in.clues.fresh_globals == FIX_WORKS && in.old_global.kind != ACCESS_NONE)
        set_cause(&in.clues, CAUSE_OLD_GLOBAL, in.old_global);
    find_symbols(&in);
    *seconds = deadline_seconds_left(deadline, 0);
    return in.clues;
}
