#include "trial.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "driver/host/scratch.h"
#include "driver/inquest.h"
#include "driver/report/report.h"
#include "driver/run/judge.h"
#include "driver/run/sandbox.h"
#include "driver/run/shrink.h"
#include "driver/study.h"
#include "driver/subject/compile.h"
#include "driver/subject/embedded.h"
#include "driver/trace/load.h"

/* The default timeout is waited out once. These are its successors, after a hang at the other word
 * size and after one at this. */
static const double WARY_SECONDS = 2;
static const double CURT_SECONDS = 0.25;

/* The seconds for finding the lines of an allocator's faults: alone, and among others, where only
 * JSON has room for them. */
static const double FULL_INQUEST = 6;
static const double BRIEF_INQUEST = 3;

typedef struct {
    trial_t *trial;
    bool full;
    plan_t plan;
    inquest_t inquest;
    why_t *why; /* or NULL */
    bool failed, gave_way, warned_of_state;
} run_t;

/* ---- Before the traces ---- */

static bool is_linked_in(const trial_t *trial)
{
    return trial->subject.builtin && embedded_about_builtin("name") != NULL &&
           trial->subject.course.folder == NULL && !trial->options->debug;
}

char *trial_prepare(trial_t *trial)
{
    char *error = NULL;
    if (!is_linked_in(trial)) {
        trial->library = subject_compile(&trial->subject, NULL, &error);
        if (trial->library == NULL)
            return error;
    }
    plan_t *const plan = &trial->plan;
    *plan = trial->options->plan;
    plan->subject = &trial->subject;
    plan->library = trial->library;
    plan->folder = trial->folder = scratch_folder("run");
    plan->deadline = trial->deadline;
    plan->heap_address = trial->subject.course.constants.heap_address;

    trial->inspection = inspect_allocator(plan);
    if (!trial->inspection.loaded)
        return must_format("%s: error: %s", trial->subject.file, trial->inspection.error);
    if (trial->inspection.later && plan->heap_address == 0)
        plan->heap_address = LATER_HEAP_ADDRESS;
    plan->check_name = trial->inspection.check_name;
    if (trial->inspection.checker != CHECKER_USABLE)
        plan->check_every = 0;
    return NULL;
}

static void introduce(trial_t *trial)
{
    const options_t *const options = trial->options;
    const inspection_t *const seen = &trial->inspection;
    const char *const file = trial->subject.file;
    const bool alone = options->allocators.count <= 1;
    if (!options->skip_team && alone)
        report_team(seen, trial->subject.course.has_team && !seen->later);
    if (trial->traces.description != NULL)
        printf("Using %s\n", trial->traces.description);
    if (options->plan.check_every != 0 && seen->checker == CHECKER_NONE) {
        warnx("%s--check needs an mm_check or mm_checkheap that takes nothing or a number, and %s "
              "has none",
              alone ? "" : "warning: ", file);
        if (alone)
            exit(EXIT_TROUBLE);
    }
    trial->introduced = true;
}

/* ---- One trace ---- */

/* Explains a failure, and returns the message. The first is shrunk. */
static char *tell_fault(run_t *run, size_t number, const trace_t *trace, const result_t *result)
{
    const char *const path = run->trial->traces.paths.items[number];
    const char *const small = run->trial->options->shrink_path;
    plan_t plan = run->plan;
    plan.placements = NULL;
    char *const message = inquest_explain(&run->inquest, number, path, trace, &plan, result);
    printf("\n%s\n", message); /* the allocator may have left a line unfinished */
    if (small != NULL && !run->failed)
        report_shrunk(small, trace->requests,
                      shrink_trace(small, trace, &plan, result, report_shrinking));
    return message;
}

static void tell_result(run_t *run, size_t number, const trace_t *trace, const result_t *result,
                        outcome_t *outcome)
{
    trial_t *const trial = run->trial;
    if (outcome->kind == OUTCOME_FAILED && !run->failed && trial->gives_way != NULL)
        run->gave_way = trial->gives_way(trial, number);
    if (run->gave_way)
        return;
    study_trace(outcome->path, trace, &run->plan, result, trial->options->map_path, run->why);
    if (outcome->kind == OUTCOME_FAILED) {
        outcome->error = tell_fault(run, number, trace, result);
    } else if (judge_kept_state(result) && !run->warned_of_state) {
        run->warned_of_state = true;
        warnx("warning: %s has state that outlives mm_init: its heap grew differently when %s was "
              "replayed. The course's driver runs all traces in one process, and will give "
              "another utilization",
              trial->subject.file, outcome->path);
    }
}

static void judge(run_t *run, size_t number, const trace_t *trace, outcome_t *outcome)
{
    const options_t *const options = run->trial->options;
    const size_t map_bytes = trace->op_count * sizeof(placement_t);
    const bool mapped = run->full && (options->map_path != NULL || options->why);
    if (run->full && options->show_progress)
        printf("Checking mm_malloc for correctness, efficiency, and performance.\n");
    run->plan.placements = mapped ? sandbox_share(map_bytes) : NULL;

    const result_t result = (run->full ? judge_trace : judge_run)(trace, &run->plan);
    outcome->kind = result.fault.kind == FAULT_NONE ? OUTCOME_VALID : OUTCOME_FAILED;
    outcome->heap_bytes = result.heap_bytes;
    memcpy(outcome->seconds, result.seconds, sizeof outcome->seconds);
    run->trial->hung = run->trial->hung || result.fault.kind == FAULT_HANG;
    const double judged = seconds_now();
    if (run->full)
        tell_result(run, number, trace, &result, outcome);
    if (run->plan.deadline != 0) /* explaining is not the allocator's time */
        run->plan.deadline += seconds_now() - judged;

    if (result.fault.kind == FAULT_HANG && !options->timeout_given)
        run->plan.timeout = CURT_SECONDS;
    if (mapped)
        sandbox_unshare(run->plan.placements, map_bytes);
}

static bool load(const run_t *run, size_t number, trace_t *trace, outcome_t *outcome)
{
    trial_t *const trial = run->trial;
    const course_t *const course = &trial->subject.course;
    const trace_file_t file = {.path = outcome->path,
                               .source = trial->traces.sources.items[number],
                               .any_peak = run->plan.heap_limit != 0,
                               .break_line = run->plan.break_line};
    remark_t remark;
    char *message = NULL;
    const bool loaded = load_trace(file, trace, &remark, &message);
    const bool skipped = !loaded && remark.past_limit && remark.weight == WEIGHT_NONE &&
                         course->constants.weighted && trial->traces.paths.count > 1;
    if (run->full && number >= trial->announced) {
        trial->announced = number + 1;
        if (message != NULL)
            warnx("%s%s", message, skipped ? "; it has no weight, and was not run" : "");
    }
    outcome->weight = remark.weight;
    if (!loaded) {
        outcome->kind = skipped ? OUTCOME_SKIPPED : OUTCOME_REFUSED;
        outcome->error = message;
        return false;
    }
    free(message);
    outcome->requests = trace->requests;
    outcome->peak_bytes = trace->peak_bytes;
    if (course_owns_trace(course, file.path))
        trace->course_limit = course->constants.heap_limit;
    return true;
}

static outcome_t run_trace(run_t *run, size_t number)
{
    outcome_t outcome = {.path = must_copy(run->trial->traces.paths.items[number])};
    if (run->full && run->trial->options->show_progress)
        printf("Reading tracefile: %s\n", outcome.path);
    trace_t trace;
    if (!load(run, number, &trace, &outcome))
        return outcome;
    if (run->plan.deadline == 0 || seconds_now() < run->plan.deadline) {
        judge(run, number, &trace, &outcome);
    } else {
        outcome.kind = OUTCOME_FAILED;
        outcome.error = must_format("%s was not run: the budget of %g s was spent (see --budget)",
                                    outcome.path, run->plan.budget);
        if (run->full)
            puts(outcome.error);
    }
    if (outcome.kind == OUTCOME_FAILED && outcome.error == NULL)
        outcome.error = must_copy(outcome.path);
    run->failed = run->failed || outcome.kind == OUTCOME_FAILED;
    trace_free(&trace);
    return outcome;
}

/* ---- All of them ---- */

verdict_t trial_not_built(const trial_t *trial, char *error)
{
    const subject_t *const subject = &trial->subject;
    return (verdict_t){.name = must_copy(subject->name),
                       .file = must_copy(subject->file != NULL ? subject->file : subject->name),
                       .builtin = subject->builtin,
                       .error = error,
                       .gradable = true,
                       .rules_checked = true};
}

static void check_rules(const trial_t *trial, verdict_t *verdict)
{
    const char *const known = embedded_about_builtin("rules");
    if (!is_linked_in(trial))
        verdict->rules_checked = subject_breaches(&trial->subject, &verdict->breaches);
    else if (known != NULL)
        list_add_lines(&verdict->breaches, known);
    else
        verdict->rules_checked = false;
}

static run_t start_run(trial_t *trial, trial_mode_t mode)
{
    run_t run = {.trial = trial, .full = mode == TRIAL_FULL, .plan = trial->plan};
    if (!run.full) {
        run.plan.silent = true;
        run.plan.allocators.count = 0;
        if (trial->hung && !trial->options->timeout_given)
            run.plan.timeout = WARY_SECONDS;
        return run;
    }
    const options_t *const options = trial->options;
    run.inquest.seconds = options->allocators.count <= 1 ? FULL_INQUEST
                          : options->json                ? BRIEF_INQUEST
                                                         : 0;
    run.why = options->why ? why_new(&trial->subject) : NULL;
    if (!trial->introduced)
        introduce(trial);
    if (trial->inspection.checker == CHECKER_FAILS_FRESH)
        warnx("warning: %s's %s reports failure on the fresh heap, so --check has set it aside (a "
              "sound heap must give nonzero)",
              trial->subject.file, run.plan.check_name);
    return run;
}

verdict_t trial_run(trial_t *trial, trial_mode_t mode)
{
    run_t run = start_run(trial, mode);
    verdict_t verdict = trial_not_built(trial, NULL);
    verdict.bits = NATIVE_BITS;
    verdict.constants =
        trial->traces.stand_in ? course_our_constants() : trial->subject.course.constants;
    verdict.gradable = trial->traces.warning == NULL;
    verdict.timed = run.plan.allocators.count;
    verdict.outcomes = must_calloc(trial->traces.paths.count, sizeof *verdict.outcomes);
    while (verdict.count < trial->traces.paths.count && !run.gave_way &&
           !(run.failed && mode == TRIAL_UNTIL_FAULT)) {
        verdict.outcomes[verdict.count] = run_trace(&run, verdict.count);
        verdict.count++;
    }
    if (run.why != NULL) {
        study_conclude(run.why, &verdict);
        why_free(run.why);
    }
    if (run.full && !run.gave_way)
        check_rules(trial, &verdict);
    if (run.full && !run.failed && trial->options->shrink_path != NULL)
        warnx("the allocator failed no trace, so %s was not written", trial->options->shrink_path);
    return verdict;
}

void trial_wire(wire_t wire, trial_t *trial)
{
    subject_wire(wire, &trial->subject);
    sets_wire(wire, &trial->traces);
    WIRE(wire, trial->deadline);
    WIRE(wire, trial->hung);
    wire_size(wire, &trial->announced);
    WIRE(wire, trial->introduced);
}

void trial_free(trial_t *trial)
{
    subject_free(&trial->subject);
    sets_free(&trial->traces);
    free(trial->library);
    free(trial->folder);
}
