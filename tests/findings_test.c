/* What --why prints, from figures that are given. */
#include "driver/report/findings.h"
#include "driver/report/why.h"
#include "tests/driver/sample.h"

static waste_t wastes[] = {
    {.heap_bytes = 1000, .peak_bytes = 500, .final_bytes = 70, .split = {400, 100, 200, 300}},
    {.heap_bytes = 2000, .peak_bytes = 500, .split = {500, 20, 80, 1400}},
};

/* "a 5 24" on line 9 needed 32 bytes and grew the heap by 48. The stretch is 96 bytes at 160. */
static finding_t *find(size_t trace, waste_kind_t kind, wide_t bytes)
{
    outcomes[0].waste = &wastes[0];
    outcomes[1].waste = &wastes[1];
    wastes[trace].findings[kind] =
        (finding_t){.bytes = bytes,
                    .request = {OP_MALLOC, .line = 9, .id = 5, .size = 24},
                    .needed = 32,
                    .grown = 48,
                    .free_bytes = 120,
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
    wastes->like_blocks = 7;
    wastes->base = 99;
    CHECK(has_figures(instance(WASTE_OVERHEAD), "24 5 32 7") && has(printed, "blocks were"));
    wastes->like_blocks = 1;
    wastes->base = 100;
    CHECK(has_figures(instance(WASTE_OVERHEAD), "24 5 32 1 100") && has(printed, "block was"));
}

static void no_split_names_only_the_probes_that_failed(void)
{
    find(0, WASTE_NO_SPLIT, 1);
    CHECK(has_figures(instance(WASTE_NO_SPLIT), "24 5 32 96 160") && lacks(printed, "probe"));
    wastes->growth_keeps = true;
    CHECK(has(instance(WASTE_NO_SPLIT), "realloc grew") && lacks(printed, "shrank|gave"));
}

static void a_free_stretch_is_given_with_its_neighbours(void)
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
    finding->is_first = true;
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
    wastes->best_fit_bytes = 800;
    CHECK(has_figures(instance(WASTE_FRAGMENTATION), "24 5 32 48 120 96 160 62.5 50"));
    finding->left_span = true;
    finding->neighbours.vacated.line = 3;
    CHECK(has_figures(instance(WASTE_FRAGMENTATION), "24 5 32 48 96 160 62.5 50"));
}

static void a_full_heap_names_its_largest_waste_if_it_has_any(void)
{
    CAPTURE(findings_print_chief(stdout, wastes));
    CHECK(has_figures(printed, "70 500"));
    find(0, WASTE_OVERHEAD, 100);
    find(0, WASTE_NO_SPLIT, 300);
    find(0, WASTE_GROWTH, 200);
    CAPTURE(findings_print_chief(stdout, wastes));
    CHECK(has(printed, "no-split") && has_figures(printed, "70 500 300 9 24 5 32 96 160"));
    wastes->best_fit_bytes = 800;
    find(0, WASTE_FRAGMENTATION, 301);
    CAPTURE(findings_print_chief(stdout, wastes));
    CHECK(has(printed, "fragmentation"));
}

static void each_heap_is_split_into_four_parts(void)
{
    find(0, WASTE_OVERHEAD, 0);
    CAPTURE(why_print(&e));
    CHECK(has(printed, "^ +1000 +40.0% +10.0% +20.0% +30.0% +one.rep\n"
                       " +2000 +25.0% +1.0% +4.0% +70.0% +two.rep\n\nNo "));
    CAPTURE(why_print_json(stdout, &e));
    CHECK(
        has(printed, "two.rep\", \"payload\": 500, \"overhead\": 20, \"free\": 80, \"top\": 1400"));
}

static void causes_are_ranked_by_their_mean_share_of_each_heap(void)
{
    find(0, WASTE_OVERHEAD, 100);
    find(1, WASTE_OVERHEAD, 160); /* more bytes, but a smaller share */
    find(0, WASTE_GROWTH, 100);
    find(1, WASTE_GROWTH, 600)->request.line = 77;
    find(1, WASTE_REALLOC, 3);
    find(1, WASTE_NO_SPLIT, 1); /* 0.025 points */
    CAPTURE(why_print(&e));
    CHECK(has(printed, "^ +20.0 +growth.*\n +set/two.rep:77: (.*\n)+ +9.0 +overhead.*\n"
                       " +set/one.rep:9: (.*\n)+ +0.1 +realloc"));
    CHECK(lacks(printed, "no-split"));
    CAPTURE(why_print_json(stdout, &e));
    CHECK(has(printed, "\"growth\", \"points\": 20.0*, \"trace\": \"set/two.rep\", \"line\": 77,"));
    CHECK(has(printed, "\"advice\": \"[^\"]*mem_sbrk"));
}

static void only_traces_that_pass_are_studied(void)
{
    find(0, WASTE_OVERHEAD, 100);
    find(1, WASTE_OVERHEAD, 160);
    sample_fails(0, FAULT_NULL);
    CAPTURE(why_print(&e));
    CHECK(has(printed, "^ +8.0 +overhead") && lacks(printed, "one.rep"));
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
                       "\"trace\": \"set/two.rep\", \"line\": 8},\n.*realloc"));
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
    RUN(a_free_stretch_is_given_with_its_neighbours);
    RUN(the_first_growth_includes_that_of_mm_init);
    RUN(a_needless_copy_gives_the_room_that_it_had);
    RUN(fragmentation_is_compared_with_best_fit);
    RUN(a_full_heap_names_its_largest_waste_if_it_has_any);
    RUN(each_heap_is_split_into_four_parts);
    RUN(causes_are_ranked_by_their_mean_share_of_each_heap);
    RUN(only_traces_that_pass_are_studied);
    RUN(accesses_are_given_by_call_and_by_function);
    RUN(traces_that_were_not_counted_are_mentioned);
}
