/* Tests what --why prints for fixed inputs. */
#include <string.h>

#include "driver/report/findings.h"
#include "driver/report/why.h"
#include "tests/driver/sample.h"

static waste_t wastes[] = {
    {.heap_bytes = 1000, .peak_bytes = 500, .final_bytes = 70, .split = {400, 100, 200, 300}},
    {.heap_bytes = 2000, .peak_bytes = 500, .split = {500, 20, 80, 1400}},
};

/* "a 5 24" on line 9 needed 32 bytes and grew the heap by 48. The span is 96 bytes at 160. */
static finding_t *find(size_t trace, waste_kind_t kind, wide_t bytes)
{
    outcomes[0].waste = &wastes[0];
    outcomes[1].waste = &wastes[1];
    wastes[trace].findings[kind] =
        (finding_t){.bytes = bytes,
                    .request = {OP_MALLOC, .line = 9, .id = 5, .size = 24},
                    .op = 8,
                    .needed = 32,
                    .grown = 48,
                    .free_bytes = 120,
                    .free_blocks = 3,
                    .start = 160,
                    .size = 96};
    return &wastes[trace].findings[kind];
}

static const char *instance(waste_kind_t kind)
{
    CAPTURE(findings_print_instance(stdout, wastes, kind, " "));
    return printed;
}

static void overhead_names_a_table_that_is_a_quarter_of_it(void)
{
    find(0, WASTE_OVERHEAD, 400);
    CHECK(has_figures(instance(WASTE_OVERHEAD), "24 5"));
    wastes->same_size_blocks = 7;
    wastes->base = 99;
    CHECK(has_figures(instance(WASTE_OVERHEAD), "24 5 32 7") && has(printed, "blocks were"));
    wastes->same_size_blocks = 1;
    wastes->base = 100;
    CHECK(has_figures(instance(WASTE_OVERHEAD), "24 5 32 1 100") && has(printed, "block was"));
}

static void no_split_names_only_the_probes_that_failed(void)
{
    find(0, WASTE_NO_SPLIT, 1);
    CHECK(has_figures(instance(WASTE_NO_SPLIT), "24 5 32 96 160") && lacks(printed, "test"));
    wastes->growth_no_split = true;
    CHECK(has(instance(WASTE_NO_SPLIT), "realloc grew") && lacks(printed, "shrank|used a whole"));
}

static void free_space_is_given_with_its_neighbours(void)
{
    neighbours_t *const around = &find(0, WASTE_MISSED_FIT, 1)->neighbours;
    CHECK(has_figures(instance(WASTE_MISSED_FIT), "24 5 32 48 96 160") &&
          has(printed, "start.*end"));
    around->before = (request_t){.line = 1, .id = 0};
    CHECK(has_figures(instance(WASTE_MISSED_FIT), "24 5 32 48 96 160 0"));
    around->after = (request_t){.line = 2, .id = 12};
    around->vacated = (request_t){.line = 3, .id = 13};
    CHECK(has_figures(instance(WASTE_MISSED_FIT), "24 5 32 48 96 160 0 12 13 3"));
    find(0, WASTE_NO_MERGE, 1);
    CHECK(has_figures(instance(WASTE_NO_MERGE), "24 5 32 48 96 160") &&
          has(printed, "before.*after"));
}

static void the_first_growth_includes_that_of_mm_init(void)
{
    finding_t *const finding = find(0, WASTE_GROWTH, 1);
    wastes->base = 16;
    CHECK(has_figures(instance(WASTE_GROWTH), "24 5 32 48 96 160"));
    finding->op = 0;
    finding->size = 0;
    CHECK(has_figures(instance(WASTE_GROWTH), "24 5 32 64"));
}

static void a_needless_copy_gives_the_room_that_it_had(void)
{
    finding_t *const finding = find(0, WASTE_REALLOC, 1);
    wastes->needless_copies = 6;
    CHECK(has_figures(instance(WASTE_REALLOC), "24 5 32 160 96 6"));
    finding->size = 32;
    CHECK(has_figures(instance(WASTE_REALLOC), "24 5 32 160 32 6"));
    finding->size = 31;
    CHECK(has_figures(instance(WASTE_REALLOC), "24 5 32 160 6"));
}

static void fragmentation_is_compared_with_best_fit(void)
{
    finding_t *const finding = find(0, WASTE_FRAGMENTATION, 1);
    wastes->findings[WASTE_FRAGMENTATION].simulated_bytes = 800;
    CHECK(has_figures(instance(WASTE_FRAGMENTATION), "24 5 32 48 120 3 96 160 62.5 50"));
    finding->span_is_old_block = true;
    finding->neighbours.vacated.line = 3;
    CHECK(has_figures(instance(WASTE_FRAGMENTATION), "24 5 32 48 96 160 62.5 50"));
}

static void a_full_heap_names_its_largest_waste_if_it_has_any(void)
{
    CAPTURE(findings_print_largest(stdout, wastes));
    CHECK(has_figures(printed, "70 500"));
    find(0, WASTE_OVERHEAD, 100);
    find(0, WASTE_NO_SPLIT, 300);
    find(0, WASTE_GROWTH, 200);
    CAPTURE(findings_print_largest(stdout, wastes));
    CHECK(has(printed, "no-split") && has_figures(printed, "70 500 300 9 24 5 32 96 160"));
    wastes->findings[WASTE_FRAGMENTATION].simulated_bytes = 800;
    find(0, WASTE_FRAGMENTATION, 301);
    CAPTURE(findings_print_largest(stdout, wastes));
    CHECK(has(printed, "fragmentation"));
}

static void a_full_heap_takes_at_most_six_lines(void)
{
    *wastes = (waste_t){.heap_bytes = 1000,
                        .base = 999,
                        .same_size_blocks = 1,
                        .needless_copies = 2,
                        .last_block_copies = 1,
                        .realloc_overgrows = true,
                        .malloc_no_split = true,
                        .shrink_no_split = true,
                        .growth_no_split = true};
    for (waste_kind_t kind = 0; kind < WASTE_KINDS; kind++) {
        finding_t *const finding = find(0, kind, 1 + kind);
        finding->top = finding->simulated_bytes = 8;
        CAPTURE(findings_print_largest(stdout, wastes));
        size_t lines = 0;
        for (const char *at = printed; (at = strchr(at, '\n')) != NULL; at++)
            lines++;
        CHECK(lines >= 4 && lines <= 6);
    }
}

/* The sample's heaps have utilizations of 50% and 25%, and so lose 37.5 points. */
static void waste_everything(void)
{
    outcomes[0].peak_bytes = 200;
    find(0, WASTE_OVERHEAD, 100);
    find(1, WASTE_OVERHEAD, 160); /* more bytes, but a smaller share */
    find(0, WASTE_GROWTH, 400);
    find(1, WASTE_GROWTH, 1339)->request.line = 77;
    find(1, WASTE_NO_SPLIT, 1); /* 0.015 points */
}

static void set_kops(double kops)
{
    for (size_t i = 0; i < 2; i++)
        outcomes[i].seconds[MM] = (double)outcomes[i].requests / kops / 1e3;
}

static void the_table_has_a_column_for_each_finding(void)
{
    waste_everything();
    CAPTURE(why_print(&e));
    CHECK(has(printed, "payload +growth +overhead +name\n +1000 +50.0% +40.0% +10.0% +one.rep\n"
                       " +2000 +25.0% +67.0% +8.0% +two.rep\n"));
    CAPTURE(why_print_json(stdout, &e));
    CHECK(has(printed,
              "two.rep\", \"payload\": 500, \"overhead\": 20, \"free\": 80, \"top\": 1400, "
              "\"wasted\": .\"overhead\": 160, .*\"growth\": 1339,"));
}

static void causes_are_ranked_by_points_of_the_score(void)
{
    waste_everything();
    set_kops(600);
    CAPTURE(why_print(&e));
    CHECK(has(printed, "why:\n +32.1 +growth.*\n +set/two.rep:77: (.*\n)+ +5.4 +overhead.*\n"
                       " +set/one.rep:9: "));
    CHECK(lacks(printed, "no-split|speed"));
    CAPTURE(why_print_json(stdout, &e));
    CHECK(has(printed, "\"growth\", \"points\": 53.475, \"score_points\": 32.085, "
                       "\"trace\": \"set/two.rep\", \"line\": 77,"));
    CHECK(has(printed, "\"advice\": \"[^\"]*mem_sbrk"));
}

static void speed_comes_first_only_if_it_loses_most(void)
{
    waste_everything();
    set_kops(60);
    CAPTURE(why_print(&e));
    CHECK(has(printed, "why:\n +36.0 +speed.*\n.* 60 Kops.* 600\\.\n.*\n +32.1 +growth"));
    set_kops(300);
    CAPTURE(why_print(&e));
    CHECK(has(printed, "why:\n +32.1 +growth(.*\n)+ +20.0 +speed(.*\n)+ +5.4 +overhead"));
    CAPTURE(why_print_json(stdout, &e));
    CHECK(has(printed, "\"speed\", \"points\": 0.0*, \"score_points\": 20.0*, \"trace\": null"));
}

static void points_follow_the_courses_formula(void)
{
    constants_t *const course = &e.course.constants;
    waste_everything();
    set_kops(600);
    course->max_space = 0.75; /* half of 60 points are earned */
    CAPTURE(why_print(&e));
    CHECK(has(printed, "^ +25.7 +growth(.*\n)+ +4.3 +overhead"));
    course->max_space = 0.375;
    CAPTURE(why_print(&e));
    CHECK(has(printed, "^No points are lost"));
    course->max_space = 1;
    course->weighted = true;
    outcomes[1].remark.weight = WEIGHT_SPEED;
    CAPTURE(why_print(&e));
    CHECK(has(printed, "^ +24.0 +growth.*\n +set/one.rep(.*\n)+ +6.0 +overhead"));
}

/* What is printed if 10 calls of this kind do this work, and 1000 frees do little. */
static const char *slow(op_kind_t call, wide_t accesses, work_t work)
{
    waste_everything();
    set_kops(6);
    e.profile = (profile_t){.built = true, .traces = 2, .costs[OP_FREE] = {1000, 1000, 1, 0, 1}};
    e.profile.costs[call] = (cost_t){10, accesses, 999, 1, 8};
    e.profile.work[call] = work;
    CAPTURE(why_print(&e));
    return printed;
}

static void lost_speed_is_given_with_its_cause(void)
{
    CHECK(has(slow(OP_MALLOC, 8000, (work_t){.visits = 1900, .live = 2000}),
              "speed: .*walk.*\n +set/two.rep:8: .* 999 .*\n"
              ".*each malloc made 800 .* visited 190 .* 200\\.\n.*\n.*explicit free list"));
    CHECK(has(slow(OP_MALLOC, 8000, (work_t){.visits = 20, .live = 2000}), "segregated"));
    CHECK(has(slow(OP_FREE, 8000, (work_t){.visits = 20, .live = 2000}), "front of a doubly"));
    CHECK(has(slow(OP_REALLOC, 80000, (work_t){.copying = 79000}), "7900 of them were to copy"));
    CHECK(has(slow(OP_MALLOC, 200, (work_t){0}), "few heap accesses"));
}

static void only_traces_that_pass_are_studied(void)
{
    waste_everything();
    sample_fails(0, FAULT_NULL);
    CAPTURE(why_print(&e));
    CHECK(has(printed, "^ +4.8 +overhead") && lacks(printed, "one.rep"));
    sample_fails(1, FAULT_NULL);
    CAPTURE(why_print(&e));
    CHECK(has(printed, "--why") && lacks(printed, "two.rep"));
}

static void accesses_are_given_by_call_and_by_function(void)
{
    find(0, WASTE_OVERHEAD, 0);
    e.profile =
        (profile_t){.built = true,
                    .traces = 2,
                    {[OP_MALLOC] = {4, 30, 12, 1, 8}, [OP_REALLOC] = {1, 10, 10, 0, 3}},
                    {{{0, 11, "search", "mm.c", ""}, 28}, {{0, 22, "place", "mm.c", ""}, 12}}};
    CAPTURE(why_print(&e));
    CHECK(has(printed, "^malloc +4 +7.5 +12 +set/two.rep:8\nrealloc +1 +10.0 +10 +set/one.rep:3\n"
                       " +70.0%.* search .mm.c:11.\n +30.0%.* place .mm.c:22.$"));
    CHECK(lacks(printed, " of 2 | 0.0% of"));
    CAPTURE(why_print_json(stdout, &e));
    CHECK(has(printed, "\"malloc\", \"calls\": 4, \"mean\": 7.50*, \"worst\": 12, "
                       "\"trace\": \"set/two.rep\", \"line\": 8, .*\n.*realloc"));
    CHECK(has(printed, "\"search\", \"accesses\": 28},\n.*\"place\", \"accesses\": 12}\n *]"));
}

static void traces_that_were_not_counted_are_mentioned(void)
{
    find(0, WASTE_OVERHEAD, 0);
    CAPTURE(why_print(&e));
    CHECK(has(printed, " 0 of 2 .*compiler") && lacks(printed, "worst"));
    e.profile = (profile_t){.built = true, .traces = 1};
    CAPTURE(why_print(&e));
    CHECK(has(printed, " 1 of 2 .*failed") && has(printed, "worst"));
}

int main(void)
{
    RUN(overhead_names_a_table_that_is_a_quarter_of_it);
    RUN(no_split_names_only_the_probes_that_failed);
    RUN(free_space_is_given_with_its_neighbours);
    RUN(the_first_growth_includes_that_of_mm_init);
    RUN(a_needless_copy_gives_the_room_that_it_had);
    RUN(fragmentation_is_compared_with_best_fit);
    RUN(a_full_heap_names_its_largest_waste_if_it_has_any);
    RUN(a_full_heap_takes_at_most_six_lines);
    RUN(the_table_has_a_column_for_each_finding);
    RUN(causes_are_ranked_by_points_of_the_score);
    RUN(speed_comes_first_only_if_it_loses_most);
    RUN(points_follow_the_courses_formula);
    RUN(lost_speed_is_given_with_its_cause);
    RUN(only_traces_that_pass_are_studied);
    RUN(accesses_are_given_by_call_and_by_function);
    RUN(traces_that_were_not_counted_are_mentioned);
}
