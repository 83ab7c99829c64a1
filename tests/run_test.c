/* Tests which traces are run, skipped and diagnosed. Diagnosis is a stub that counts its calls. */
#include "driver/diagnose/diagnose.h"
#include "driver/evaluate/find_causes.h"
#include "driver/evaluate/run_traces.h"
#include "tests/driver/hooked.h"

static size_t diagnosed, started, mapped;
static bool had_time, finds_cause;

clues_t diagnose_fault(const trace_t *trace, const plan_t *given, build_t *build,
                       const result_t *failure, double *seconds)
{
    (void)trace, (void)given, (void)build;
    diagnosed++;
    had_time = *seconds > 0;
    *seconds /= 2;
    return (clues_t){.cause = failure->fault.kind == FAULT_NULL && finds_cause ? CAUSE_FAILURE
                                                                               : CAUSE_NONE};
}

static void count_start(const options_t *options, const char *path)
{
    (void)options, (void)path;
    started++;
}

static void ignore_progress(size_t requests, size_t attempts)
{
    (void)requests, (void)attempts;
}

static void count_map(const char *svg, const char *title, const layout_t *layout,
                      const waste_t *waste)
{
    CHECK(same(svg, "map.svg") && same(title, "0.rep") && waste->heap_bytes == 16);
    mapped += layout->count;
}

static options_t options = {.timeout = 100};
static const listener_t LISTENER = {count_start, ignore_progress, NULL, count_map};
static const setup_t SETUP = {&options, &LISTENER, .peers.count = 1};
static evaluation_t e = {.course.folder = "."};
static run_t run;

static char *fail_at_77(size_t size, char *payload)
{
    return size == 77 ? NULL : size == 78 ? payload + 1 : payload;
}

/* The traces are ./0.rep, ./1.rep and so on. */
static void add(const char *text)
{
    if (e.traces.paths.count == 0)
        enter_new_folder();
    list_take(&e.traces.paths, must_format("./%zu.rep", e.traces.paths.count));
    list_add(&e.traces.sources, e.traces.paths.items[e.traces.paths.count - 1]);
    put_file(e.traces.paths.items[e.traces.paths.count - 1], text);
    hook = fail_at_77;
    run = (run_t){.setup = &SETUP, .e = &e, .plan = plan};
    run.plan.allocators = SETUP.peers;
}

static outcome_kind_t kind_of(size_t trace)
{
    free(e.outcomes);
    run_traces(&run);
    CHECK(e.outcomes != NULL);
    return e.outcomes[trace].kind;
}

static void a_trace_over_a_limit_is_skipped_only_if_it_has_weight_0_and_is_not_alone(void)
{
    e.course.constants.weighted = true;
    add("0\n1\n1\n1\na 0 8589934592\n");
    CHECK(kind_of(0) == OUTCOME_REFUSED);
    add("0\n1\n1\n1\nx 0 8\n");
    add("2\n1\n1\n1\na 0 8589934592\n");
    CHECK(kind_of(0) == OUTCOME_SKIPPED && kind_of(1) == OUTCOME_REFUSED);
    CHECK(kind_of(2) == OUTCOME_REFUSED);
    e.course.constants.weighted = false;
    CHECK(kind_of(0) == OUTCOME_REFUSED);
}

static void a_substitute_trace_never_gets_the_courses_limit(void)
{
    trace_t trace;
    add("a 0 8\n");
    list_add(&e.course.traces, "theirs/0.rep");
    e.course.constants.heap_limit = 99;
    CHECK(run_load_trace(&run, 0, &trace, &(remark_t){0}) && trace.course_limit == 99);
    trace_free(&trace);
    e.traces.searched = "elsewhere";
    CHECK(run_load_trace(&run, 0, &trace, &(remark_t){0}) && trace.course_limit == 0);
    trace_free(&trace);
}

static void a_heap_limit_lifts_the_limit_on_live_bytes(void)
{
    add("a 0 1073741824\na 1 1\n");
    options.heap_limit = run.plan.heap_limit = 64;
    CHECK(kind_of(0) == OUTCOME_FAILED && e.outcomes[0].peak_bytes == 1073741825);
}

static void a_heap_as_large_as_the_peak_is_enough(void)
{
    add("a 0 16\nw 0 1\n");
    CHECK(kind_of(0) == OUTCOME_VALID && outcome_util(e.outcomes) == 1 &&
          e.outcomes->requests == 1);
    CHECK(e.outcomes->result.at.pass == PASS_LAST && e.outcomes->result.seconds[MM] > 0);
    CHECK(e.bits == NATIVE_BITS && e.timed == 1 && started == 1);
}

static void counting_failures_is_silent_and_stops_at_enough(void)
{
    add("a 0 77\n");
    add("oops\n");
    add("a 0 8\n");
    add("a 0 77\n");
    CHECK(run_count_failures(&run, PASS_SECOND, 1).count == 1);
    CHECK(run_count_failures(&run, PASS_SECOND, 9).count == 2 && started == 0);
}

static void find_all_causes(void)
{
    run_traces(&run);
    CHECK(e.outcomes != NULL);
    find_causes(&run);
}

static void the_first_failure_is_shrunk_and_the_soonest_with_a_cause_is_explained(void)
{
    options.shrink_path = "small.rep";
    finds_cause = true;
    add("a 0 8\n");
    add("a 0 8\na 1 77\n");
    add("a 0 8\na 1 8\na 2 78\n");
    add("a 0 78\n");
    find_all_causes();
    CHECK(e.shrink_tried && e.shrunk.before == 2 && has(file_text("small.rep"), "^a 1 77$"));
    CHECK(diagnosed == 2 && had_time);
    for (size_t i = 0; i < 4; i++)
        CHECK((e.outcomes[i].clues != NULL) == (i == 1));
    CHECK(e.outcomes[0].waste == NULL && e.outcomes[1].waste == NULL && mapped == 0);
}

static bool explains_a_full_heap(void)
{
    run.plan.heap_limit = 32;
    if (e.outcomes != NULL) {
        free(e.outcomes->clues);
        free(e.outcomes->waste);
        free(e.outcomes);
    }
    find_all_causes();
    return e.outcomes->waste != NULL;
}

static void among_several_allocators_only_json_has_room_for_causes(void)
{
    add("a 0 8\nf 0\na 1 32\n");
    CHECK(explains_a_full_heap() && had_time && e.outcomes->waste->peak_bytes == 8);
    options.several = true;
    CHECK(!explains_a_full_heap() && !had_time);
    options.json = true;
    CHECK(explains_a_full_heap() && had_time);
    options.no_fork = true;
    CHECK(!explains_a_full_heap() && !had_time);
}

static void a_map_gets_the_traces_name_and_its_layout(void)
{
    options.map_path = "map.svg";
    add("a 0 8\nf -1\n");
    find_all_causes();
    CHECK(mapped == 2 && e.outcomes->waste == NULL && diagnosed == 0);
}

int main(void)
{
    RUN(a_trace_over_a_limit_is_skipped_only_if_it_has_weight_0_and_is_not_alone);
    RUN(a_substitute_trace_never_gets_the_courses_limit);
    RUN(a_heap_limit_lifts_the_limit_on_live_bytes);
    RUN(a_heap_as_large_as_the_peak_is_enough);
    RUN(counting_failures_is_silent_and_stops_at_enough);
    RUN(the_first_failure_is_shrunk_and_the_soonest_with_a_cause_is_explained);
    RUN(among_several_allocators_only_json_has_room_for_causes);
    RUN(a_map_gets_the_traces_name_and_its_layout);
}
