#include "find_causes.h"

#include <math.h>
#include <string.h>

#include "driver/diagnose/diagnose.h"
#include "driver/replay/replay.h"

/* The seconds for finding the lines of an allocator's faults: alone, and among others, where only
 * JSON has room for them. */
static const double ALONE_SECONDS = 6;
static const double BATCH_SECONDS = 3;

typedef struct {
    run_t *run;
    dedupe_t seen;
    bool explains;           /* the report has room for more than a failure's first line */
    double seconds;          /* that are left for that */
    double counting_seconds; /* and for counting accesses */
} search_t;

static bool wants_why(const options_t *options)
{
    return options->why || options->feedback != NULL;
}

static void *copy_of(const void *bytes, size_t size)
{
    return memcpy(must_calloc(1, size), bytes, size);
}

static void find_clues(search_t *search, uint32_t number, const trace_t *trace)
{
    run_t *const run = search->run;
    outcome_t *const outcome = &run->e->outcomes[number];
    const fault_kind_t kind = outcome->result.fault.kind;
    /* A hang is slow to repeat, so only the first is looked into. */
    const bool known_hang = kind == FAULT_HANG && dedupe_has_kind(&search->seen, FAULT_HANG);
    const clues_t clues = known_hang ? (clues_t){.rerun = RERUN_NONE}
                                     : diagnose_fault(trace, &run->plan, &run->build,
                                                      &outcome->result, &search->seconds);
    outcome->repeat = dedupe_add(&search->seen, number, kind, &clues);
    if (outcome->repeat.how == REPEATS_NONE)
        outcome->clues = copy_of(&clues, sizeof clues);
}

static void look_into_failure(search_t *search, uint32_t number, const trace_t *trace)
{
    const run_t *const run = search->run;
    const options_t *const options = run->setup->options;
    evaluation_t *const e = run->e;
    result_t *const result = &e->outcomes[number].result;
    if (!options->no_fork)
        *result = replay_find_cause(trace, run_plan_with_budget(run), result);
    find_clues(search, number, trace);
    if (options->shrink_path != NULL && !e->shrink_tried && result->fault.kind != FAULT_SLOW) {
        e->shrink_tried = true;
        e->shrunk = shrink_trace(options->shrink_path, trace, &run->plan, result,
                                 run->setup->listener->shrink_goes_on);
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

static void look_into_heap(search_t *search, uint32_t number, const trace_t *trace)
{
    run_t *const run = search->run;
    const options_t *const options = run->setup->options;
    outcome_t *const outcome = &run->e->outcomes[number];
    const bool why =
        wants_why(options) && outcome->kind == OUTCOME_VALID && !outcome_is_latent(outcome);
    const bool ran_full = search->explains && outcome->clues != NULL &&
                          outcome->result.at.pass == PASS_FIRST &&
                          replay_heap_is_full(&outcome->result);
    if (!why && !ran_full && options->map_path == NULL)
        return;
    const plan_t plan = why ? run->plan : run_plan_with_budget(run);
    layout_t layout = layout_find(trace, &plan);
    const waste_t waste = waste_find(&layout);
    if (why || (ran_full && layout.count != 0))
        outcome->waste = copy_of(&waste, sizeof waste);
    if (options->map_path != NULL)
        run->setup->listener->heap_is_mapped(
            options->map_path, path_name(run->e->traces.paths.items[number]), &layout, &waste);
    layout_free(&layout);
    if (why)
        search->counting_seconds = count_accesses(search, number, trace);
}

void find_causes(run_t *run)
{
    const options_t *const options = run->setup->options;
    const bool alone = !options->several;
    search_t search = {.run = run,
                       .explains = !options->no_fork &&
                                   (alone || options->json || options->feedback != NULL)};
    search.counting_seconds = alone ? INFINITY : BATCH_SECONDS;
    if (search.explains)
        search.seconds = alone || options->feedback != NULL ? ALONE_SECONDS : BATCH_SECONDS;
    for (uint32_t i = 0; i < run->e->traces.paths.count; i++) {
        const outcome_t *const outcome = &run->e->outcomes[i];
        /* Our reruns cannot show a fault that needs the course's conditions. */
        const bool failed =
            (outcome->kind == OUTCOME_FAILED && outcome->course_view != COURSE_ONLY) ||
            outcome_is_latent(outcome);
        const bool wanted =
            outcome->kind == OUTCOME_VALID && (wants_why(options) || options->map_path != NULL);
        trace_t trace; /* its file may have changed since */
        if (!(failed || wanted) || !run_load_trace(run, i, &trace, &(remark_t){0}))
            continue;
        if (outcome->result.at.op < trace.op_count && trace.huge_sizes == NULL) {
            if (failed)
                look_into_failure(&search, i, &trace);
            look_into_heap(&search, i, &trace);
        }
        trace_free(&trace);
    }
    if (wants_why(options))
        run->e->profile = profile_finish(&run->build);
}
