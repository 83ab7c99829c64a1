#include "run_traces.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "driver/allocator/builtin.h"
#include "driver/os/clock.h"
#include "driver/os/scratch.h"
#include "driver/replay/replay.h"
#include "driver/trace/load.h"

#ifndef PROFILING
#define PROFILING false
#endif

/* The default timeout is waited out once. These take its place after a hang at the other word
 * size, and after one at this. */
static const double OTHER_SIZE_TIMEOUT = 2;
static const double AFTER_HANG_TIMEOUT = 0.25;

/* ---- Before the traces ---- */

/* Whether the code that make linked in is what compiling the file would give. */
static bool is_linked_in(const run_t *run)
{
    if (!run->e->source.builtin || mdriver_builtin.course_flags == NULL ||
        run->setup->options->debug || run->setup->options->course != NULL)
        return false;
    char *const flags = compile_course_flags(&run->e->course);
    const bool same = strcmp(flags, mdriver_builtin.course_flags) == 0;
    free(flags);
    return same;
}

/* Debug information takes a third of the compiler's time, and only a debugger needs it. */
static bool compile(run_t *run)
{
    list_t flags = {0};
    list_add(&flags, run->setup->options->debug     ? "-g3"
                     : run->setup->options->no_fork ? "-g"
                                                    : "-g0");
    char *messages = NULL;
    run->library = compile_library(&run->build, &flags, &messages);
    if (run->library == NULL)
        run->e->error = compiler_errors(messages);
    free(messages);
    list_free(&flags);
    return run->library != NULL;
}

bool run_prepare(run_t *run)
{
    const options_t *const options = run->setup->options;
    evaluation_t *const e = run->e;
    if (!is_linked_in(run) && !compile(run))
        return false;
    run->folder = scratch_folder("run");
    run->plan = (plan_t){.library = run->library,
                         .folder = run->folder,
                         .heap_address = e->course.constants.heap_address,
                         .heap_limit = options->heap_limit,
                         .alignment = e->course.constants.alignment,
                         .allocators = run->setup->peers,
                         .touch = options->touch,
                         .check_every = options->check_every,
                         .last_pass = PASS_SECOND,
                         .timeout = run->hung && !options->timeout_given ? OTHER_SIZE_TIMEOUT
                                                                         : options->timeout};
    e->inspection = inspect_allocator(&run->plan);
    if (!e->inspection.loaded)
        e->error = must_format("%s: error: %s", e->source.file, e->inspection.error);
    else if (options->check_every != 0 && e->inspection.checker == CHECKER_NONE &&
             options->allocators.count <= 1)
        errx(EXIT_TROUBLE, NO_CHECKER, e->source.file);
    return e->inspection.loaded;
}

void run_check_rules(run_t *run)
{
    evaluation_t *const e = run->e;
    if (is_linked_in(run)) {
        e->rules_checked = mdriver_builtin.breaches != NULL;
        list_add_lines(&e->breaches, e->rules_checked ? mdriver_builtin.breaches : "");
        return;
    }
    char *const errors = compile_survey(&run->build);
    if (errors != NULL)
        e->error = compiler_errors(errors);
    else
        e->rules_checked =
            course_check_rules(&e->course, run->build.plain_object, e->source.file, &e->breaches);
    free(errors);
}

/* ---- The traces ---- */

bool run_load_trace(const run_t *run, size_t number, trace_t *trace, remark_t *remark)
{
    const options_t *const options = run->setup->options;
    const evaluation_t *const e = run->e;
    if (!trace_load(e->traces.sources.items[number], options->heap_limit != 0, options->break_line,
                    trace, remark))
        return false;
    /* Substitute traces do not use the course's heap limit, whatever their names. */
    if (e->traces.searched == NULL && course_owns_trace(&e->course, e->traces.paths.items[number]))
        trace->course_limit = e->course.constants.heap_limit;
    return true;
}

/* A hang shortens the plan's timeout. */
static outcome_t run_trace(const run_t *run, size_t number, plan_t *plan)
{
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
    if (plan->deadline == 0 || seconds_now() < plan->deadline) {
        outcome.result = replay_trace(&trace, plan);
        outcome.kind = outcome.result.fault.kind == FAULT_NONE ? OUTCOME_VALID : OUTCOME_FAILED;
    }
    if (outcome.result.fault.kind == FAULT_HANG && !run->setup->options->timeout_given)
        plan->timeout = AFTER_HANG_TIMEOUT;
    if (PROFILING && outcome.kind == OUTCOME_VALID && plan->last_pass == PASS_LAST)
        replay_for_profiler(&trace, *plan);
    trace_free(&trace);
    return outcome;
}

plan_t run_plan_with_budget(const run_t *run)
{
    const double budget = run->setup->options->budget;
    plan_t plan = run->plan;
    plan.deadline = budget != 0 ? seconds_now() + budget : 0;
    return plan;
}

void run_traces(run_t *run)
{
    const options_t *const options = run->setup->options;
    evaluation_t *const e = run->e;
    plan_t plan = run_plan_with_budget(run);
    plan.last_pass = PASS_LAST;
    plan.break_line = options->break_line;
    plan.in_process = options->no_fork;
    plan.show_output = options->allocators.count <= 1;
    e->bits = NATIVE_BITS;
    e->timed = (uint32_t)plan.allocators.count;
    e->outcomes = must_calloc(e->traces.paths.count, sizeof *e->outcomes);
    for (size_t i = 0; i < e->traces.paths.count; i++) {
        run->setup->listener->trace_starts(options, e->traces.paths.items[i]);
        e->outcomes[i] = run_trace(run, i, &plan);
    }
}

size_t run_count_failures(const run_t *run, size_t enough)
{
    plan_t plan = run_plan_with_budget(run);
    size_t failures = 0;
    for (size_t i = 0; i < run->e->traces.paths.count && failures < enough; i++) {
        const outcome_t outcome = run_trace(run, i, &plan);
        failures += outcome_is_failure(&outcome);
    }
    return failures;
}

run_t run_new(const setup_t *setup, evaluation_t *e)
{
    return (run_t){
        .setup = setup,
        .e = e,
        .build = {.source = &e->source, .course = &e->course, .compiler = compiler_default()}};
}

void run_free(run_t *run)
{
    compile_free(&run->build);
    free(run->library);
    free(run->folder);
}
