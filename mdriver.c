/* mdriver: replays traces through mm.c, checks every answer, and scores space and speed.
 * docs/driver.md is the manual, and driver/ holds the parts. */
#include <err.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "driver/options.h"
#include "driver/report/explain.h"
#include "driver/report/json.h"
#include "driver/report/map.h"
#include "driver/report/report.h"
#include "driver/run/judge.h"
#include "driver/run/sandbox.h"
#include "driver/run/shrink.h"
#include "driver/run/timing.h"
#include "driver/trace/load.h"
#include "driver/util.h"

/* Judges the trace while noting where each block goes, and draws that. */
static result_t judge_and_map(const char *path, const trace_t *trace, const options_t *options)
{
    const size_t bytes = trace->op_count * sizeof(placement_t);
    FILE *const svg = must_create(options->map_path);
    plan_t plan = options->plan;
    plan.placements = sandbox_share(bytes);
    const result_t result = judge_trace(trace, &plan);
    map_draw(svg, basename(path), trace, plan.placements, result.placed);
    must_close(svg, options->map_path);
    sandbox_unshare(plan.placements, bytes);
    return result;
}

/* Loads one trace, checks and times it, and explains any failure. The first failure is shrunk. */
static outcome_t run_trace(size_t number, const options_t *options, bool *failed_before)
{
    const char *const path = options->traces.paths[number];
    const plan_t *const plan = &options->plan;
    if (options->show_progress)
        printf("Reading tracefile: %s\n", path);

    trace_t trace;
    char *message = NULL;
    const bool loaded = load_trace(path, plan, &trace, &message);
    if (message != NULL)
        warnx("%s", message);
    if (!loaded)
        return (outcome_t){.path = path, .error = message, .refused = true};
    free(message);

    if (options->show_progress)
        printf("Checking mm_malloc for correctness, efficiency, and performance.\n");
    const result_t result = options->map_path != NULL ? judge_and_map(path, &trace, options)
                                                      : judge_trace(&trace, plan);
    outcome_t outcome = {.path = path,
                         .requests = trace.requests,
                         .peak_bytes = trace.peak_bytes,
                         .heap_bytes = result.heap_bytes};
    memcpy(outcome.seconds, result.seconds, sizeof outcome.seconds);

    if (result.fault.kind != FAULT_NONE) {
        outcome.error = explain_fault(number, path, &trace, plan, &result);
        printf("\n%s\n", outcome.error); /* the allocator may have left a line unfinished */
        const char *const small = options->shrink_path;
        if (small != NULL && !*failed_before)
            report_shrunk(small, trace.requests,
                          shrink_trace(small, &trace, plan, &result, report_shrinking));
        *failed_before = true;
    }
    trace_free(&trace);
    return outcome;
}

/* Runs every trace, reports, and returns the exit status. */
static int run_traces(const options_t *options, FILE *json)
{
    const size_t count = options->traces.count;
    outcome_t *const outcomes = must_calloc(count, sizeof *outcomes);
    bool failed = false;
    for (size_t i = 0; i < count; i++)
        outcomes[i] = run_trace(i, options, &failed);
    if (options->shrink_path != NULL && !failed)
        warnx("the allocator failed no trace, so %s was not written", options->shrink_path);

    const score_t score = score_outcomes(outcomes, count);
    report_results(options, outcomes, count, &score);
    if (json != NULL)
        json_print(json, &options->plan.allocators, outcomes, count, &score);

    for (size_t i = 0; i < count; i++)
        free(outcomes[i].error);
    free(outcomes);
    if (score.refused != 0)
        return EXIT_TROUBLE;
    return failed && !options->grade ? EXIT_FAULT : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    timing_prepare();
    options_t options;
    options_parse(&options, argc, argv);
    options.plan.allocators = allocators_load(options.peers, options.peer_count, argv);

    FILE *const json = options.json ? json_claim_stdout() : NULL;
    setvbuf(stdout, NULL, _IONBF, 0); /* so that a crash loses nothing that the allocator printed */
    setlocale(LC_CTYPE, "C.UTF-8");   /* for file names in JSON and SVG */

    if (!options.skip_team)
        report_team();
    if (options.traces.count == 0) {
        char *const choice = sets_choose(&options.traces, options.folder);
        printf("Using %s\n", choice);
        free(choice);
    }
    options_check_outputs(&options);

    const int status = run_traces(&options, json);
    must_close(json != NULL ? json : stdout, "standard output");
    sets_free(&options.traces);
    return status;
}
