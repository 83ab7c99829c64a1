/* Running out of memory. After each refusal, model_request checks every byte and the heap. */
#include "memlib.h"
#include "mm.h"
#include "tests/check.h"
#include "tests/mm/model.h"
#include "tests/mm/row.h"
#include "tests/mm/suites.h"
#include "tools/tracegen/workload.h"

/* With nothing live, one block can have all of the heap but the tables and a gap below them. */
static void check_that_freeing_makes_room(void)
{
    model_free_all();
    model_verify();
    fail_sbrk(0, SIZE_MAX);
    const size_t heap_size = mem_heapsize();
    if (heap_size > 512 * MM_ALIGNMENT)
        model_resize(0, heap_size - heap_size / 50 - 400 * MM_ALIGNMENT);
}

static void each_sbrk_can_fail(void)
{
    /* A step, then its shortfall, then both again in the last resort, and then for good. */
    const size_t failures[] = {1, 2, 4, SIZE_MAX};
    model_start(ROOMY_HEAP);
    for (const pattern_t *pattern = patterns; pattern->name != NULL; pattern++) {
        const bool long_one =
            pattern == find_pattern("buffers") || pattern == find_pattern("server");
        const workload_t load = {pattern, long_one ? 3 : 90, 24, 1600, 1};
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
        while (model_try(count, size))
            count++;
        for (uint32_t id = 0; id < count; id++) {
            model_resize(id, 0);
            CHECK(!model_try(id, mem_heapsize()) && model_try(id, size));
        }
        model_verify();
    }
}

static void a_full_heap_searches_a_bin_to_its_end(void)
{
    enum { GAPS = 40 };
    model_start(ROOMY_HEAP);
    for (uint32_t id = 0; id < 2 * GAPS; id++)
        model_resize(id, id == GAPS ? 1200 : 1100);
    for (uint32_t id = 0; id < 2 * GAPS; id += 2)
        model_resize(id, 0);
    fail_sbrk(0, SIZE_MAX);
    model_resize(0, 1200);
}

static void a_full_heap_flushes_however_little_was_freed(void)
{
    start_row();
    const char *const pair = add_block(0, SMALL);
    add_block(1, SMALL);
    add_separator();
    while (first_block("wilderness").size >= SMALL)
        add_separator();
    model_resize(0, 0);
    model_resize(1, 0);
    fail_sbrk(0, SIZE_MAX);
    CHECK(resize_block(0, 2 * SMALL) == pair);
}

/* The reserve is for small blocks, and every free block is too short for a large one. */
static void a_full_heap_gives_up_its_reserve(void)
{
    model_start(ROOMY_HEAP);
    uint32_t count = 0;
    for (size_t before = 0; mem_heapsize() < before + 12000; count++) {
        model_resize(count++, 3000);
        before = mem_heapsize();
        model_resize(count, 1000);
    }
    fail_sbrk(0, SIZE_MAX);
    model_resize(count, 8000);
}

static void the_last_bytes_are_had_when_a_step_is_refused(void)
{
    enum { LIMIT = 1 << 20 };
    model_start(LIMIT);
    model_resize(0, LIMIT - 180);
    model_resize(1, 100);
    CHECK(mem_heapsize() > LIMIT - 64);
}

static void realloc_does_without_slack_when_it_must(void)
{
    start_row();
    const char *const gap = add_block(0, 8640);
    add_separator();
    add_block(1, 8000);
    add_block(2, 480);
    add_separator();
    free_now(2);
    resize_block(1, 8480); /* it has grown once, so the next small step would get slack */
    free_now(0);
    fail_sbrk(0, SIZE_MAX);
    CHECK(resize_block(1, 8640) == gap);
    model_verify();
}

static void shrinking_never_fails(void)
{
    model_start(20000);
    uint32_t count = 0;
    while (model_try(count, 128))
        count++;
    for (uint32_t id = count; model_try(id, 8);)
        id++;
    while (count > 0)
        model_resize(--count, 8);
    model_verify();
}

static void realloc_finds_room_that_waits_on_a_quick_list(void)
{
    model_start(ROOMY_HEAP);
    for (uint32_t id = 0; id < 20; id++)
        model_resize(id, 1000);
    model_resize(20, 100);
    model_resize(21, 1000);
    model_resize(20, 0);
    fail_sbrk(0, SIZE_MAX);
    model_resize(19, 1050);
    model_verify();
}

static void a_full_heap_uses_a_larger_slot(void)
{
    model_start(20000);
    uint32_t count = 0;
    while (model_try(count, 64))
        count++;
    const uint32_t slot = count / 2;
    while (model_try(count, 1))
        count++;
    CHECK(mm_usable_size(model_block(slot)) == 64);
    model_resize(slot, 0);
    model_resize(slot, 24);
    model_verify();
}

/* Small objects fill the heap, and all but one in 32 are freed. Larger requests can then use at
 * least half of the heap, however small it is. */
static void a_full_heap_breaks_up_its_runs(void)
{
    for (size_t limit = 8000; limit <= 64000; limit *= 2) {
        model_start(limit);
        uint32_t count = 0;
        while (model_try(count, 16))
            count++;
        for (uint32_t id = 0; id < count; id++)
            if (id % 32 != 0)
                model_resize(id, 0);
        for (size_t used = 0; used < limit / 2; used += 200)
            CHECK(model_try(count++, 200));
        model_verify();
    }
}

/* A cache fills the heap with small items. Then each new item, of which one in ten is large, evicts
 * others at random until it fits. Returns the words touched for each call. */
static uint64_t cost_of_a_full_cache(size_t limit, uint32_t small, uint32_t large)
{
    rng_t rng = rng_seeded(1);
    model_start(limit);
    uint32_t count = 0;
    while (model_try(count, small))
        count++;
    uint64_t calls = 0;
    words_touched = 0;
    for (uint32_t item = 0; item < count / 8; item++, calls++)
        for (; !model_try(count + item, item % 10 == 0 ? large : small); calls += 2) {
            uint32_t victim = rng_below(&rng, count + item);
            while (model_block(victim) == NULL)
                victim = rng_below(&rng, count + item);
            model_resize(victim, 0);
        }
    CHECK(calls != 0);
    return words_touched / calls;
}

static void a_call_costs_no_more_in_a_larger_full_heap(void)
{
    const uint32_t sizes[][2] = {{32, 64}, {48, 200}, {100, 300}, {200, 216}, {520, 600}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        CHECK(2 * cost_of_a_full_cache(1600000, sizes[i][0], sizes[i][1]) <
              3 * cost_of_a_full_cache(100000, sizes[i][0], sizes[i][1]));
}

/* Holes of many sizes that share a bin. A request may fail only if it is larger than them all. */
static void a_full_heap_refuses_nothing_that_a_free_block_holds(void)
{
    enum { HOLES = 400, LEAST = 128 * DWORD, SIZES = 31 };
    size_t free_holes[SIZES + 1] = {0};
    rng_t rng = rng_seeded(1);
    start_row();
    for (uint32_t id = 0; id < HOLES; id++) {
        const uint32_t size = rng_skewed(&rng, 1, SIZES) - 1;
        add_block(id, LEAST + size * DWORD);
        add_separator();
        free_holes[size]++;
    }
    fail_sbrk(0, SIZE_MAX);
    while (first_block("wilderness").size >= SMALL)
        CHECK(mm_malloc(SMALL - DWORD) != NULL);
    for (uint32_t id = 0; id < HOLES; id++)
        free_now(id);
    for (uint32_t id = 0, step = 0; id < HOLES; step++) {
        size_t largest = SIZES;
        while (free_holes[largest] == 0)
            largest--;
        CHECK(!model_try(id, LEAST + (largest + 1) * DWORD - HEADER));
        CHECK(model_try(id++, LEAST + largest * DWORD - HEADER));
        free_holes[largest]--;
        if (step % 16 == 0)
            model_verify();
    }
}

/* Each request is in the bin of all the holes, and too large for them. */
static uint64_t cost_of_refusals(uint32_t holes)
{
    enum { REFUSALS = 20000 };
    model_start(holes * 1400);
    uint32_t count = 0;
    while (model_try(count, count % 2 == 0 ? 1030 + count % 97 : 200))
        count++;
    for (uint32_t id = 0; id < count - 2; id += 2)
        model_resize(id, 0);
    flush_now();
    words_touched = 0;
    for (size_t i = 0; i < REFUSALS; i++)
        (void)mm_malloc(1260);
    return words_touched / REFUSALS;
}

static void a_refusal_costs_no_more_with_more_free_blocks(void)
{
    CHECK(cost_of_refusals(4000) < 2 * cost_of_refusals(200));
}

void test_exhaustion(void)
{
    RUN(each_sbrk_can_fail);
    RUN(any_limit_is_survived);
    RUN(a_full_heap_reuses_any_freed_block);
    RUN(a_full_heap_searches_a_bin_to_its_end);
    RUN(a_full_heap_flushes_however_little_was_freed);
    RUN(a_full_heap_gives_up_its_reserve);
    RUN(the_last_bytes_are_had_when_a_step_is_refused);
    RUN(realloc_does_without_slack_when_it_must);
    RUN(a_full_heap_uses_a_larger_slot);
    RUN(a_full_heap_breaks_up_its_runs);
    RUN(a_call_costs_no_more_in_a_larger_full_heap);
    RUN(a_full_heap_refuses_nothing_that_a_free_block_holds);
    RUN(a_refusal_costs_no_more_with_more_free_blocks);
    RUN(shrinking_never_fails);
    RUN(realloc_finds_room_that_waits_on_a_quick_list);
}
