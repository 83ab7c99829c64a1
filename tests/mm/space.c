/* What the placement policy is for. Utilization is exactly repeatable, so it can be tested. */
#include "memlib.h"
#include "mm.h"
#include "tests/check.h"
#include "tests/mm/model.h"
#include "tests/mm/suites.h"
#include "tools/tracegen/workload.h"

static uint64_t percent_used(const char *pattern, uint32_t count, uint32_t small, uint32_t large)
{
    model_start(ROOMY_HEAP);
    const workload_t load = {find_pattern(pattern), count, small, large, 1};
    const totals_t totals = run_workload(load, model_request);
    model_verify();
    return 100 * totals.peak_bytes / mem_heapsize();
}

static void small_sizes_in_demand_have_no_headers(void)
{
    CHECK(percent_used("skewed", 5000, MM_ALIGNMENT, MM_ALIGNMENT) >= 90);
    CHECK(percent_used("skewed", 5000, 32, 32) >= 93);
}

static void a_class_has_runs_only_if_they_pay(void)
{
    model_start(ROOMY_HEAP);
    for (uint32_t id = 0; id < 3000; id++)
        model_resize(id, id < 1000 ? 32 : id < 2000 ? 112 : 256);
    CHECK(mm_usable_size(model_block(0)) > 32 && mm_usable_size(model_block(999)) == 32);
    CHECK(mm_usable_size(model_block(1999)) > 112 && mm_usable_size(model_block(2999)) > 256);
}

static void the_best_of_several_fits_is_taken(void)
{
    const size_t sizes[] = {10000, 600, 8400, 600, 9200, 600, 9600, 600};
    model_start(ROOMY_HEAP);
    for (uint32_t id = 0; id < 8; id++)
        model_resize(id, sizes[id]);
    const void *const best = model_block(4);
    for (uint32_t id = 0; id < 8; id += 2)
        model_resize(id, 0);
    CHECK(mm_malloc(8800) == best);
}

static void shrinking_to_fit_gives_the_space_back(void)
{
    for (size_t first = 64; first <= 4096; first *= 2) {
        model_start(ROOMY_HEAP);
        for (uint32_t id = 0; id < 10000; id++)
            CHECK(model_try(id, first) && model_try(id, 16));
        CHECK(mem_heapsize() < 10000 * 26);
        model_verify();
    }
}

static void a_few_survivors_do_not_hold_every_run(void)
{
    model_start(ROOMY_HEAP);
    for (uint32_t id = 0; id < 16000; id++)
        model_resize(id, 16);
    for (uint32_t id = 0; id < 16000; id++)
        model_resize(id, id % 32 == 0 ? 16 : 0); /* one in each run */
    const size_t heap_size = mem_heapsize();
    for (size_t i = 0; i < 4000; i++)
        CHECK(mm_malloc(32) != NULL);
    CHECK(mem_heapsize() < heap_size + heap_size / 16);
}

static void a_heap_with_few_blocks_has_no_tables(void)
{
    CHECK(percent_used("coalesce", 100, 2000, 6000) >= 99);
}

static void alternating_sizes_are_kept_apart(void)
{
    CHECK(percent_used("alternate", 2000, 48, 208) >= 89);
    CHECK(percent_used("alternate", 1000, 700, 2000) >= 93);
    CHECK(percent_used("wobble", 1000, 700, 2000) >= 92);
    CHECK(percent_used("wobble", 2000, 150, 900) >= 91);
}

static void random_sizes_are_fitted_well(void)
{
    CHECK(percent_used("uniform", 1000, 1, 10000) >= 93);
}

static void small_blocks_do_not_stop_a_growing_block(void)
{
    CHECK(percent_used("grow", 1000, 20, 3000) >= 97);
    CHECK(percent_used("grow", 500, 700, 30000) >= 97);
}

static void many_buffers_share_the_room_to_grow(void)
{
    CHECK(percent_used("buffers", 60, 16, 200) >= 81);
}

static void one_phase_leaves_its_space_to_the_next(void)
{
    CHECK(percent_used("phases", 5000, 180, 20000) >= 91);
}

static void a_heap_with_nothing_live_serves_nine_tenths_of_itself(void)
{
    model_start(ROOMY_HEAP);
    for (uint32_t seed = 0; seed < 100; seed++) {
        rng_t rng = rng_seeded(seed);
        const uint32_t largest = rng_skewed(&rng, 200, 50000);
        const size_t target = rng_skewed(&rng, 1 << 16, 1 << 19);
        model_restart();
        while (mem_heapsize() <= target)
            model_random_request(&rng, MODEL_IDS, largest);
        model_free_all();
        const size_t heap_size = mem_heapsize();
        CHECK(mm_malloc(heap_size / 10 * 9 + 9) != NULL && mem_heapsize() == heap_size);
    }
}

/* Small blocks that divide large ones are freed, too few to be worth a flush for their own sake. */
static void a_few_blocks_on_quick_lists_do_not_divide_the_free_space(void)
{
    enum { PAIRS = 100, SMALL = 130, LARGE = 20000 };
    model_start(ROOMY_HEAP);
    model_resize(0, PAIRS * (LARGE + 300));
    model_resize(1, 1000);
    model_resize(0, 0);
    for (uint32_t id = 2; id < 2 * PAIRS; id++)
        model_resize(id, id % 2 == 0 ? LARGE : SMALL);
    for (uint32_t id = 2; id < 2 * PAIRS; id += 2)
        model_resize(id, 0);
    mm_used_bytes();
    model_free_all();
    const size_t heap_size = mem_heapsize();
    for (uint32_t id = 0; id < PAIRS / 2; id++)
        model_resize(id, 3 * LARGE / 2);
    CHECK(mem_heapsize() < heap_size + heap_size / 12);
}

void test_space(void)
{
    RUN(small_sizes_in_demand_have_no_headers);
    RUN(a_class_has_runs_only_if_they_pay);
    RUN(the_best_of_several_fits_is_taken);
    RUN(shrinking_to_fit_gives_the_space_back);
    RUN(a_few_survivors_do_not_hold_every_run);
    RUN(a_heap_with_few_blocks_has_no_tables);
    RUN(alternating_sizes_are_kept_apart);
    RUN(random_sizes_are_fitted_well);
    RUN(small_blocks_do_not_stop_a_growing_block);
    RUN(many_buffers_share_the_room_to_grow);
    RUN(one_phase_leaves_its_space_to_the_next);
    RUN(a_few_blocks_on_quick_lists_do_not_divide_the_free_space);
    RUN(a_heap_with_nothing_live_serves_nine_tenths_of_itself);
}
