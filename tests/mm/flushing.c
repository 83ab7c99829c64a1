/* When the quick lists are flushed, and when a flush must wait. */
#include "memlib.h"
#include "mm.h"
#include "tests/check.h"
#include "tests/mm/row.h"
#include "tests/mm/suites.h"

/* STEP is more than the wilderness has to spare, and than any block that these tests free. */
enum { BLOCKS = 60, LAST = BLOCKS + 1, STEP = 2048 };

static const char *watched;
static uint32_t next_to_free;

/* Starts a heap with BLOCKS blocks of a size to free, none next to another, and one small block
 * that is on its quick list until there is a flush. */
static void start_with_blocks_of(size_t size)
{
    start_row();
    for (uint32_t id = 0; id <= BLOCKS; id++) {
        add_block(id, id < BLOCKS ? size : SMALL - 2 * DWORD);
        add_separator();
    }
    add_block(LAST, STEP);
    flush_now();
    next_to_free = 0;
    watched = model_block(BLOCKS);
}

static void free_watched(void)
{
    model_resize(BLOCKS, 0);
}

static bool has_flushed(void)
{
    return lies_in(watched, "free");
}

/* What must have been freed for a flush to be worth its time. */
static size_t enough(void)
{
    return mem_heapsize() / 128 + 512;
}

static void free_bytes(size_t bytes)
{
    for (size_t freed = 0; freed < bytes; next_to_free++) {
        CHECK(next_to_free < BLOCKS);
        freed += mm_usable_size(model_block(next_to_free)) / DWORD * DWORD;
        model_resize(next_to_free, 0);
    }
}

static void grow_heap(void)
{
    const size_t before = mem_heapsize();
    CHECK(mm_malloc(STEP) != NULL && mem_heapsize() > before);
}

static void growth_flushes_only_if_a_128th_of_the_heap_was_freed(void)
{
    const size_t sizes[] = {SMALL, LARGE};
    for (size_t i = 0; i < 2 * sizeof sizes / sizeof *sizes; i++) {
        const bool due = i % 2;
        start_with_blocks_of(sizes[i / 2]);
        free_watched();
        free_bytes(due ? enough() : enough() - SMALL - 2 * sizes[i / 2]);
        grow_heap();
        CHECK(has_flushed() == due);
    }
}

static void frees_before_a_flush_do_not_count_towards_the_next(void)
{
    start_with_blocks_of(SMALL);
    free_bytes(enough());
    flush_now();
    free_watched();
    grow_heap();
    CHECK(!has_flushed());
}

static void a_request_that_the_wilderness_holds_does_not_flush(void)
{
    start_with_blocks_of(SMALL);
    free_now(LAST);
    free_watched();
    free_bytes(enough());
    resize_block(LAST, STEP);
    CHECK(!has_flushed());
}

static void after_a_flush_fails_the_next_waits_for_a_128th_of_growth(void)
{
    start_with_blocks_of(SMALL);
    const size_t flushed_size = mem_heapsize();
    grow_heap();
    free_watched();
    free_bytes(enough() + 2 * SMALL);
    while (mem_heapsize() + STEP + DWORD < flushed_size + enough()) {
        grow_heap();
        CHECK(!has_flushed());
    }
    grow_heap();
    CHECK(has_flushed());
}

static void one_freed_block_is_flushed_once_the_heap_has_grown_by_a_sixteenth(void)
{
    start_with_blocks_of(SMALL);
    const size_t flushed_size = mem_heapsize();
    free_watched();
    while (!has_flushed()) {
        CHECK(mem_heapsize() - flushed_size <= mem_heapsize() / 16);
        grow_heap();
    }
    CHECK(mem_heapsize() - flushed_size + STEP > mem_heapsize() / 16);
}

static void a_last_block_that_grows_the_heap_flushes_by_the_same_rule(void)
{
    for (int due = false; due <= true; due++) {
        start_with_blocks_of(SMALL);
        free_watched();
        free_bytes(due ? enough() : enough() / 2);
        resize_block(LAST, 2 * STEP);
        CHECK(has_flushed() == due);
    }
}

static void a_flush_leaves_the_lists_that_have_had_no_frees(void)
{
    enum { SLOT = 48, SLOTS = 6000 };
    start_with_blocks_of(SMALL);
    const char *unused_run = NULL; /* a class in demand gets several at a time */
    for (size_t i = 0; i < SLOTS || !lies_in(unused_run, "run"); i++) {
        CHECK(i < 2 * SLOTS);
        unused_run = (char *)mm_malloc(SLOT) + 7 * RUN_SIZE;
    }
    free_watched();
    resize_block(LAST + 1, mem_heapsize() / 32);
    CHECK(has_flushed() && lies_in(unused_run, "run"));
    flush_now();
    CHECK(!lies_in(unused_run, "run"));
}

static void a_small_heap_empties_the_lists_without_runs_at_each_miss(void)
{
    for (size_t heap = 1 << 19; heap <= 1 << 21; heap *= 4) {
        model_start(ROOMY_HEAP);
        for (uint32_t id = 0; id < 40; id++)
            model_resize(id, id == 20 ? SMALL : heap / 40);
        const char *const listed = model_block(20);
        flush_now();
        model_resize(20, 0);
        CHECK(mm_malloc(SMALL + DWORD) != NULL);
        CHECK(lies_in(listed, "free") == (heap < 1 << 20));
    }
}

void test_flushing(void)
{
    RUN(a_small_heap_empties_the_lists_without_runs_at_each_miss);
    RUN(growth_flushes_only_if_a_128th_of_the_heap_was_freed);
    RUN(frees_before_a_flush_do_not_count_towards_the_next);
    RUN(a_request_that_the_wilderness_holds_does_not_flush);
    RUN(after_a_flush_fails_the_next_waits_for_a_128th_of_growth);
    RUN(one_freed_block_is_flushed_once_the_heap_has_grown_by_a_sixteenth);
    RUN(a_last_block_that_grows_the_heap_flushes_by_the_same_rule);
    RUN(a_flush_leaves_the_lists_that_have_had_no_frees);
}
