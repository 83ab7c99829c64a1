#include "find_causes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/diagnose/diagnose.h"
#include "driver/replay/replay.h"

/* The time limits for diagnosing faults. ALONE_SECONDS is for one allocator, or for --feedback.
 * BATCH_SECONDS is for each of several allocators, where only JSON shows the explanation. It also
 * limits the counting of accesses for each of several allocators. */
static const double ALONE_SECONDS = 6;
static const double BATCH_SECONDS = 3;

enum { MAX_TRIES = 3 }; /* how many failures to examine for a cause */

typedef struct {
    run_t *run;
    outcome_t *explained;
    bool explains;           /* the report will show more than a failure's first line */
    double seconds;          /* the time left for diagnosing faults */
    double counting_seconds; /* the time left for counting accesses */
} search_t;

static bool wants_why(const options_t *options)
{
    return options->why || options->feedback != NULL;
}

static void *copy_of(const void *bytes, size_t size)
{
    return memcpy(must_calloc(1, size), bytes, size);
}

static void locate_and_shrink(search_t *search, uint32_t number, const trace_t *trace)
{
    const run_t *const run = search->run;
    const options_t *const options = run->setup->options;
    evaluation_t *const e = run->e;
    result_t *const result = &e->outcomes[number].result;
    if (!options->no_fork)
        *result = replay_find_cause(trace, run_plan_with_budget(run), result);
    if (options->shrink_path != NULL && !e->shrink_tried && result->fault.kind != FAULT_SLOW) {
        e->shrink_tried = true;
        e->shrunk = shrink_trace(options->shrink_path, trace, &run->plan, result,
                                 run->setup->listener->on_shrink_progress);
    }
}

/* Returns the seconds that are left. */
static double count_accesses(const search_t *search, uint32_t number, const trace_t *trace)
{
    run_t *const run = search->run;
    plan_t plan = run->plan;
    if (search->counting_seconds <= 0)
        return 0;
    plan.deadline = deadline_in(search->counting_seconds);
    profile_add(trace, number, plan, &run->build);
    return deadline_seconds_left(plan.deadline, 0);
}

static void analyze_heap(search_t *search, uint32_t number, const trace_t *trace)
{
    run_t *const run = search->run;
    const options_t *const options = run->setup->options;
    outcome_t *const outcome = &run->e->outcomes[number];
    const bool why =
        wants_why(options) && outcome->kind == OUTCOME_VALID && !outcome_is_latent(outcome);
    const bool heap_full = search->explains && outcome->clues != NULL &&
                           outcome->result.at.pass == PASS_FIRST &&
                           replay_heap_is_full(&outcome->result);
    if (!why && !heap_full && options->map_path == NULL)
        return;
    const plan_t plan = why ? run->plan : run_plan_with_budget(run);
    layout_t layout = layout_find(trace, &plan);
    const waste_t waste = waste_find(&layout);
    if (why || (heap_full && layout.count != 0))
        outcome->waste = copy_of(&waste, sizeof waste);
    if (options->map_path != NULL)
        run->setup->listener->write_map(
            options->map_path, path_name(run->e->traces.paths.items[number]), &layout, &waste);
    layout_free(&layout);
    if (why)
        search->counting_seconds = count_accesses(search, number, trace);
}

/* Reruns use the strict checks, so they cannot repeat a fault that needs the course's
 * conditions. */
static bool can_be_repeated(const outcome_t *outcome)
{
    return (outcome->kind == OUTCOME_FAILED && outcome->course_view != COURSE_ONLY) ||
           outcome_is_latent(outcome);
}

typedef void step_t(search_t *search, uint32_t number, const trace_t *trace);

/* Loads the trace again, and calls `step` on it. The file may have changed since the trace ran, so
 * the op's index is checked. */
static void with_trace(step_t *step, search_t *search, uint32_t number)
{
    trace_t trace;
    if (!run_load_trace(search->run, number, &trace, &(remark_t){0}))
        return;
    if (search->run->e->outcomes[number].result.at.op < trace.op_count && trace.huge_sizes == NULL)
        step(search, number, &trace);
    trace_free(&trace);
}

/* Diagnoses one failure. Its clues replace those of an earlier failure only if they name a cause.
 */
static void find_clues(search_t *search, uint32_t number, const trace_t *trace)
{
    run_t *const run = search->run;
    outcome_t *const outcome = &run->e->outcomes[number];
    const clues_t clues =
        diagnose_fault(trace, &run->plan, &run->build, &outcome->result, &search->seconds);
    if (search->explained != NULL && clues.cause == CAUSE_NONE)
        return;
    if (search->explained != NULL) {
        free(search->explained->clues);
        search->explained->clues = NULL;
    }
    search->explained = outcome;
    outcome->clues = copy_of(&clues, sizeof clues);
}

/* Orders failures by pass and then by op, because the earliest failure has the simplest heap. */
static uint64_t rank_of(const evaluation_t *e, uint32_t number)
{
    const position_t at = e->outcomes[number].result.at;
    return (uint64_t)at.pass << 60 | (uint64_t)at.op << 24 | number;
}

/* Tries up to MAX_TRIES failures, earliest first, until one has a known cause. */
static void explain_one(search_t *search)
{
    const evaluation_t *const e = search->run->e;
    bool has_failed = false; /* if so, latent bugs are not explained */
    for (uint32_t i = 0; i < e->traces.paths.count; i++)
        has_failed = has_failed || e->outcomes[i].kind == OUTCOME_FAILED;
    uint64_t min_rank = 0;
    for (size_t tries = 0; tries < MAX_TRIES; tries++) {
        uint32_t next = UINT32_MAX;
        for (uint32_t i = 0; i < e->traces.paths.count; i++)
            if (can_be_repeated(&e->outcomes[i]) && rank_of(e, i) >= min_rank &&
                outcome_is_latent(&e->outcomes[i]) != has_failed &&
                (next == UINT32_MAX || rank_of(e, i) < rank_of(e, next)))
                next = i;
        if (next == UINT32_MAX)
            return;
        with_trace(find_clues, search, next);
        if (search->explained != NULL && search->explained->clues->cause != CAUSE_NONE)
            return;
        min_rank = rank_of(e, next) + 1;
    }
}

void find_causes(run_t *run)
{
    const options_t *const options = run->setup->options;
    const outcome_t *const outcomes = run->e->outcomes;
    const bool alone = !options->several;
    search_t search = {.run = run,
                       .explains = !options->no_fork &&
                                   (alone || options->json || options->feedback != NULL)};
    search.counting_seconds = alone ? INFINITY : BATCH_SECONDS;
    if (search.explains)
        search.seconds = alone || options->feedback != NULL ? ALONE_SECONDS : BATCH_SECONDS;
    for (uint32_t i = 0; i < run->e->traces.paths.count; i++)
        if (can_be_repeated(&outcomes[i]))
            with_trace(locate_and_shrink, &search, i);
    explain_one(&search);
    for (uint32_t i = 0; i < run->e->traces.paths.count; i++) {
        const bool ran = outcomes[i].kind == OUTCOME_VALID || can_be_repeated(&outcomes[i]);
        if (outcomes[i].clues != NULL || (ran && (wants_why(options) || options->map_path != NULL)))
            with_trace(analyze_heap, &search, i);
    }
    if (wants_why(options))
        run->e->profile = profile_finish(&run->build);
}
