/* Running out of memory. After each refusal, model_request checks every byte and the heap. */
#include "memlib.h"
#include "mm.h"
#include "tests/check.h"
#include "tests/mm/model.h"
#include "tests/mm/suites.h"
#include "tools/workload.h"

/* With nothing live, one block can have all of the heap but the tables and a gap below them. */
static void check_that_freeing_makes_room(void)
{
    model_free_all();
    model_verify();
    fail_sbrk(0, SIZE_MAX);
    const size_t heap_size = mem_heapsize();
    if (heap_size > 4096)
        CHECK(model_resize(0, heap_size - heap_size / 50 - 2500));
}

static void each_sbrk_can_fail(void)
{
    /* A step, then its shortfall, then both again in the last resort, and then for good. */
    const size_t failures[] = {1, 2, 4, SIZE_MAX};
    model_start(ROOMY_HEAP);
    for (const pattern_t *pattern = patterns; pattern->name != NULL; pattern++) {
        const bool buffers = pattern == find_pattern("buffers");
        const workload_t load = {pattern, buffers ? 3 : 90, 24, 1600, 1};
        bool reached = true;
        for (size_t k = 0; reached; k++) {
            for (size_t i = 0; i < sizeof failures / sizeof *failures; i++) {
                model_restart();
                fail_sbrk(k, failures[i]);
                run_workload(load, model_request);
                reached = i == 0 ? sbrk_has_failed() : reached;
                check_that_freeing_makes_room();
            }
        }
    }
}

static void any_limit_is_survived(void)
{
    for (size_t limit = 64; limit < 300000; limit += 8 + limit / 32) {
        rng_t rng = rng_seeded((uint32_t)limit);
        model_start(limit);
        for (size_t step = 0; step < 500 + limit / 100; step++)
            model_random_request(&rng, 40 + (uint32_t)limit / 400, 64 + (uint32_t)limit / 16);
        check_that_freeing_makes_room();
    }
}

static void a_full_heap_reuses_any_freed_block(void)
{
    for (size_t size = 1; size < 700; size += 3) {
        model_start(40 * size + 2000);
        uint32_t count = 0;
        while (model_resize(count, size))
            count++;
        for (uint32_t id = 0; id < count; id++) {
            model_resize(id, 0);
            CHECK(!model_resize(id, mem_heapsize()) && model_resize(id, size));
        }
        model_verify();
    }
}

static void a_full_heap_searches_a_bin_to_its_end(void)
{
    enum { HOLES = 40 };
    model_start(ROOMY_HEAP);
    for (uint32_t id = 0; id < 2 * HOLES; id++)
        CHECK(model_resize(id, id == HOLES ? 1200 : 1100));
    for (uint32_t id = 0; id < 2 * HOLES; id += 2)
        model_resize(id, 0);
    fail_sbrk(0, SIZE_MAX);
    CHECK(model_resize(0, 1200));
}

static void a_full_heap_sweeps_even_just_after_growing(void)
{
    model_start(ROOMY_HEAP);
    for (uint32_t id = 0; id < 20; id++)
        CHECK(model_resize(id, 1000));
    CHECK(model_resize(20, 100) && model_resize(21, 9000) && model_resize(22, 8));
    model_resize(20, 0);
    fail_sbrk(0, SIZE_MAX);
    CHECK(model_resize(20, 80));
    model_resize(5, 0);
    CHECK(model_resize(5, 90));
}

static void a_full_heap_gives_up_its_reserve(void)
{
    model_start(ROOMY_HEAP);
    for (uint32_t id = 0; id < 180; id++)
        CHECK(model_resize(id, id % 2 == 0 ? 3000 : 1000));
    fail_sbrk(0, SIZE_MAX);
    CHECK(model_resize(180, 3500));
}

static void the_last_bytes_are_had_when_a_step_is_refused(void)
{
    enum { LIMIT = 1 << 20 };
    model_start(LIMIT);
    CHECK(model_resize(0, LIMIT - 100) && model_resize(1, 60));
    CHECK(mem_heapsize() > LIMIT - 32);
}

static void realloc_does_without_slack_when_it_must(void)
{
    model_start(18000);
    CHECK(model_resize(0, 8000) && model_resize(0, 8500) && model_resize(1, 600));
    CHECK(model_resize(0, 8600));
    model_verify();
}

static void shrinking_never_fails(void)
{
    model_start(20000);
    uint32_t count = 0;
    while (model_resize(count, 128))
        count++;
    for (uint32_t id = count; model_resize(id, 8);)
        id++;
    while (count > 0)
        CHECK(model_resize(--count, 8));
    model_verify();
}

static void realloc_finds_room_that_waits_on_a_quick_list(void)
{
    model_start(ROOMY_HEAP);
    for (uint32_t id = 0; id < 20; id++)
        CHECK(model_resize(id, 1000));
    CHECK(model_resize(20, 100) && model_resize(21, 1000));
    model_resize(20, 0);
    fail_sbrk(0, SIZE_MAX);
    CHECK(model_resize(19, 1050));
    model_verify();
}

void test_exhaustion(void)
{
    RUN(each_sbrk_can_fail);
    RUN(any_limit_is_survived);
    RUN(a_full_heap_reuses_any_freed_block);
    RUN(a_full_heap_searches_a_bin_to_its_end);
    RUN(a_full_heap_sweeps_even_just_after_growing);
    RUN(a_full_heap_gives_up_its_reserve);
    RUN(the_last_bytes_are_had_when_a_step_is_refused);
    RUN(realloc_does_without_slack_when_it_must);
    RUN(shrinking_never_fails);
    RUN(realloc_finds_room_that_waits_on_a_quick_list);
}
