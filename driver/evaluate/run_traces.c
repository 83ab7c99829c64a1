/* Every trace runs with the strict checks. With a handout, the traces first run under the course's
 * conditions too. That run gives the grade, and a fault that only the strict checks find is a
 * latent bug. It still counts as a failure under --strict, if --check found it, or if a payload is
 * also damaged under the course's conditions. */
#include "run_traces.h"

#include <stdlib.h>
#include <string.h>

#include "driver/replay/as_course.h"
#include "driver/replay/replay.h"
#include "driver/replay/sandbox.h"

#ifndef PROFILING
#define PROFILING false
#endif

/* After a hang, this replaces the default timeout, so that the user waits for the full timeout only
 * once. */
static const double AFTER_HANG_TIMEOUT = 0.25;

typedef struct {
    const run_t *run;
    plan_t plan; /* for the strict checks */
    /* Each trace's result under the course's conditions, or NULL. If a trace was not run, its
     * heap_limit is 0. */
    result_t *as_course;
    result_t *with_noise; /* the same with FILL_NOISE; NULL until it is needed */
} runner_t;

static double timeout_after_hang(const run_t *run)
{
    return run->setup->options->timeout_given ? run->plan.timeout : AFTER_HANG_TIMEOUT;
}

static void announce(const void *context, size_t number)
{
    const run_t *const run = context;
    run->setup->listener->on_trace_start(run->setup->options, run->e->traces.paths.items[number]);
}

/* ---- The course's conditions ---- */

/* Returns a result for each trace. A trace is skipped if its peak cannot fit in the course's
 * heap. */
static result_t *run_as_course(const run_t *run, plan_t plan, fill_t fill)
{
    const course_t *const course = &run->e->course;
    const size_t count = run->e->traces.paths.count;
    trace_t *const traces = must_calloc(count, sizeof *traces);
    for (size_t i = 0; i < count; i++)
        if (run_load_trace(run, i, &traces[i], &(remark_t){0}) &&
            traces[i].peak_bytes >= course->constants.heap_limit)
            trace_free(&traces[i]);
    const sequence_t sequence = {.traces = traces,
                                 .count = count,
                                 .heap_limit = course->constants.heap_limit < SIZE_MAX
                                                   ? (size_t)course->constants.heap_limit
                                                   : SIZE_MAX,
                                 .heap_per_trace = course->since_2014,
                                 .starts = plan.show_output ? announce : NULL,
                                 .context = run};
    plan.library = run->course_library;
    plan.fill = fill;
    plan.check_every = 0;
    result_t *const results = must_calloc(count, sizeof *results);
    as_course_run(&sequence, plan, timeout_after_hang(run), results);
    for (size_t i = 0; i < count; i++)
        trace_free(&traces[i]);
    free(traces);
    return results;
}

/* The classic (original CS:APP) driver fills a payload with one byte value, which hides some
 * damage, such as zeros written to block 0. This runs the traces again with FILL_NOISE to find such
 * damage. */
static bool is_damaged_with_noise(runner_t *runner, size_t number)
{
    if (runner->run->e->course.since_2014) /* the first run already used FILL_NOISE */
        return false;
    if (runner->with_noise == NULL)
        runner->with_noise =
            run_as_course(runner->run, run_plan_with_budget(runner->run), FILL_NOISE);
    return runner->with_noise[number].fault.kind == FAULT_DAMAGE;
}

/* The classic driver checks a payload only after it is passed to realloc. And it finds an overlap
 * only if one end of the new payload is inside a live one. */
static bool course_ignores(const run_t *run, const result_t *result)
{
    const block_t *const returned = &result->block;
    const block_t *const live = &result->fault.affected_block;
    if (run->e->course.since_2014)
        return false;
    if (result->fault.kind == FAULT_OVERLAP)
        return returned->address < live->address &&
               returned->address + returned->size > live->address + live->size;
    return result->fault.kind == FAULT_DAMAGE &&
           !(result->request.kind == OP_REALLOC && result->request.id == live->id);
}

static void copy_measurements(outcome_t *outcome, const result_t *result)
{
    outcome->heap_bytes = result->heap_bytes;
    memcpy(outcome->seconds, result->seconds, sizeof outcome->seconds);
}

/* Combines the outcome of the strict checks with the result under the course's conditions. */
static void apply_course_result(runner_t *runner, size_t number, bool is_course_trace,
                                outcome_t *outcome)
{
    const result_t *const theirs = &runner->as_course[number];
    const fault_kind_t ours = outcome->result.fault.kind;
    const bool strict_failed = ours != FAULT_NONE && ours != FAULT_SLOW;
    if (theirs->fault.kind == FAULT_NONE) {
        copy_measurements(outcome, theirs);
        if (ours == FAULT_DAMAGE && is_damaged_with_noise(runner, number))
            outcome->course_view = COURSE_IGNORES;
        else if (strict_failed && ours != FAULT_CHECK) /* a failure under --check is never latent */
            outcome->course_view = COURSE_PASSES;
        const bool latent =
            outcome->course_view == COURSE_PASSES && !runner->run->setup->options->strict;
        outcome->kind = strict_failed && !latent ? OUTCOME_FAILED : OUTCOME_VALID;
    } else if (strict_failed) {
        outcome->course_line = theirs->request.line;
        outcome->course_view = course_ignores(runner->run, theirs)      ? COURSE_IGNORES
                               : theirs->at.op != outcome->result.at.op ? COURSE_ELSEWHERE
                                                                        : COURSE_AGREES;
    } else if (is_course_trace) { /* other traces may just need a larger heap */
        outcome->kind = OUTCOME_FAILED;
        outcome->result = *theirs;
        outcome->course_view = COURSE_ONLY;
    }
}

/* ---- The strict checks ---- */

static void run_strictly(runner_t *runner, const trace_t *trace, outcome_t *outcome)
{
    plan_t *const plan = &runner->plan;
    outcome->result = replay_trace(trace, plan);
    outcome->kind = outcome->result.fault.kind == FAULT_NONE ? OUTCOME_VALID : OUTCOME_FAILED;
    copy_measurements(outcome, &outcome->result);
    if (outcome->result.fault.kind == FAULT_HANG)
        plan->timeout = timeout_after_hang(runner->run);
    if (PROFILING && outcome->kind == OUTCOME_VALID && plan->last_pass == PASS_LAST)
        replay_for_profiler(trace, *plan);
}

static outcome_t run_trace(runner_t *runner, size_t number)
{
    const run_t *const run = runner->run;
    outcome_t outcome = {.kind = OUTCOME_NO_TIME};
    trace_t trace;
    if (!run_load_trace(run, number, &trace, &outcome.remark)) {
        const bool skipped = outcome.remark.past_limit && outcome.remark.weight == WEIGHT_NONE &&
                             run->e->course.constants.weighted && run->e->traces.paths.count > 1;
        outcome.kind = skipped ? OUTCOME_SKIPPED : OUTCOME_REFUSED;
        return outcome;
    }
    outcome.requests = trace.requests;
    outcome.peak_bytes = trace.peak_bytes;
    const bool huge = trace.huge_sizes != NULL; /* too large for our heap */
    if (!huge && !deadline_passed(runner->plan.deadline, 0))
        run_strictly(runner, &trace, &outcome);
    if (runner->as_course != NULL && runner->as_course[number].heap_limit != 0)
        apply_course_result(runner, number, huge || trace.course_limit != 0, &outcome);
    trace_free(&trace);
    return outcome;
}

/* ---- All the traces ---- */

/* The course's conditions and the strict checks each get the full budget, unless the first run
 * exceeds it. */
static runner_t start(const run_t *run, pass_t last_pass, bool show_output)
{
    runner_t runner = {.run = run, .plan = run_plan_with_budget(run)};
    runner.plan.last_pass = last_pass;
    runner.plan.show_output = show_output;
    if (run->course_library == NULL)
        return runner;
    runner.as_course =
        run_as_course(run, runner.plan, run->e->course.since_2014 ? FILL_NOISE : FILL_ID);
    runner.plan.show_output = false;
    bool spent = false;
    for (size_t i = 0; i < run->e->traces.paths.count; i++) {
        spent = spent || runner.as_course[i].fault.kind == FAULT_SLOW;
        if (runner.as_course[i].fault.kind == FAULT_HANG)
            runner.plan.timeout = timeout_after_hang(run);
    }
    if (!spent)
        runner.plan.deadline = run_plan_with_budget(run).deadline;
    return runner;
}

static void stop(runner_t *runner)
{
    free(runner->as_course);
    free(runner->with_noise);
}

void run_traces(run_t *run)
{
    const options_t *const options = run->setup->options;
    evaluation_t *const e = run->e;
    runner_t runner = start(run, PASS_LAST, !options->several);
    runner.plan.break_line = options->break_line;
    runner.plan.in_process = options->no_fork;
    e->bits = NATIVE_BITS;
    e->timed = (uint32_t)run->plan.allocators.count;
    e->outcomes = must_calloc(e->traces.paths.count, sizeof *e->outcomes);
    bool has_failed = false;
    for (size_t i = 0; i < e->traces.paths.count; i++) {
        if (runner.as_course == NULL)
            announce(run, i);
        e->outcomes[i] = run_trace(&runner, i);
        has_failed = has_failed || outcome_is_failure(&e->outcomes[i]);
        if (!has_failed)
            sandbox_show_held_output(&runner.plan);
    }
    stop(&runner);
}

static void failures_add(failures_t *failures, uint32_t trace, const outcome_t *outcome)
{
    const position_t at = outcome->result.at;
    if (outcome_is_failure(outcome) && failures->count++ == 0)
        *failures = (failures_t){1, trace, at.op + (at.activity != IN_INIT)};
}

failures_t run_count_failures(const run_t *run, pass_t last_pass, size_t enough)
{
    runner_t runner = start(run, last_pass, false);
    failures_t failures = {0};
    for (uint32_t i = 0; i < run->e->traces.paths.count && failures.count < enough; i++) {
        const outcome_t outcome = run_trace(&runner, i);
        failures_add(&failures, i, &outcome);
    }
    stop(&runner);
    return failures;
}

failures_t run_failures(const evaluation_t *e)
{
    failures_t failures = {0};
    for (uint32_t i = 0; i < evaluation_outcome_count(e); i++)
        failures_add(&failures, i, &e->outcomes[i]);
    return failures;
}
