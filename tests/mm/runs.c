/* Where runs are made, and when they are used again, freed or dissolved. */
#include "memlib.h"
#include "mm.h"
#include "tests/check.h"
#include "tests/mm/row.h"
#include "tests/mm/suites.h"

/* Slots of this size leave the end of a run unused. */
enum { SLOT = 48, SLOTS_PER_RUN = 512 / SLOT, IDS = 1000 };

/* Starts a heap with many full runs, whose slots are the model's blocks. */
static void start_with_runs(void)
{
    start_row();
    for (uint32_t id = 0; id < IDS; id++)
        model_resize(id, SLOT);
    flush_now();
}

/* Picks one of a few runs that lie far apart. Frees its slots but those whose bits are set in
 * `kept`, flushes, and returns the run. */
static const char *thin_run(uint32_t which, unsigned kept)
{
    const block_info_t run = block_at(model_block(IDS / 2 + which * 100));
    CHECK(lies_in(run.start, "run"));
    for (uint32_t id = 0; id < IDS; id++) {
        const uintptr_t slot = ((uintptr_t)model_block(id) - (uintptr_t)run.start) / SLOT;
        if (slot < SLOTS_PER_RUN && !(kept >> slot & 1))
            model_resize(id, 0);
    }
    flush_now();
    return run.start;
}

/* Returns the words that the last request touched. */
static uint64_t allocate_until_the_heap_grows(size_t size)
{
    for (const size_t before = mem_heapsize(); mem_heapsize() == before;) {
        words_touched = 0;
        CHECK(mm_malloc(size - GRAIN) != NULL);
    }
    return words_touched;
}

static void a_flush_frees_a_run_only_if_no_slot_is_in_use(void)
{
    start_with_runs();
    CHECK(lies_in(thin_run(0, 0), "free"));
    CHECK(lies_in(thin_run(1, 1), "run"));
}

static void returned_slots_are_used_before_a_new_run_is_made(void)
{
    start_with_runs();
    const char *const run = thin_run(0, 1);
    for (size_t slot = 1; slot < SLOTS_PER_RUN; slot++)
        CHECK(block_at(mm_malloc(SLOT)).start == run);
}

static void thinned_runs_dissolve_except_the_first_of_their_class(void)
{
    start_with_runs();
    const char *runs[3];
    for (uint32_t i = 0; i < 3; i++)
        runs[i] = thin_run(i, 1); /* each goes to the front of the list */
    allocate_until_the_heap_grows(2 * PAGE);
    CHECK(lies_in(runs[0], "allocated") && lies_in(runs[1], "allocated"));
    CHECK(lies_in(runs[2], "run"));
    model_verify();
}

static void a_run_dissolves_once_no_two_slots_in_use_touch(void)
{
    start_with_runs();
    const char *const run = thin_run(0, 1 | 2 | 8);
    thin_run(1, 1);
    allocate_until_the_heap_grows(2 * PAGE);
    CHECK(lies_in(run, "run"));
    for (uint32_t id = 0; id < IDS; id++)
        if (model_block(id) == run)
            free_now(id);
    thin_run(2, 1);
    allocate_until_the_heap_grows(2 * PAGE);
    CHECK(lies_in(run + SLOT, "allocated") && lies_in(run + 3 * SLOT, "allocated"));
    model_verify();
}

static void runs_do_not_dissolve_for_a_request_of_over_two_pages(void)
{
    start_with_runs();
    const char *const run = thin_run(0, 1);
    thin_run(1, 1);
    allocate_until_the_heap_grows(2 * PAGE + GRAIN);
    CHECK(lies_in(run, "run"));
}

/* Allocates until a request gets a slot, and returns that. */
static const char *next_slot(void)
{
    for (size_t tries = 0;; tries++) {
        const char *const block = mm_malloc(SLOT);
        CHECK(block != NULL && tries < IDS);
        if (lies_in(block, "run"))
            return block;
    }
}

static void a_new_run_goes_in_a_free_block_that_holds_a_whole_page(void)
{
    start_row();
    const char *const best_fit = add_block(0, PAGE);
    add_separator();
    const char *const longer = add_block(1, 2 * PAGE);
    add_separator();
    CHECK((block_at(next_slot()).start - best_fit) % PAGE != 0); /* so that is no page */
    allocate_until_the_heap_grows(PAGE);                         /* uses up the other free blocks */
    free_now(0);
    free_now(1);
    const size_t heap_size = mem_heapsize();
    while ((size_t)(next_slot() - longer) >= 2 * PAGE)
        CHECK(mem_heapsize() == heap_size);
}

static size_t count_runs(void)
{
    size_t count = 0;
    for (const char *page = first_block("run").start; !lies_in(page, "wilderness"); page += PAGE)
        count += lies_in(page, "run");
    return count;
}

static void a_class_in_great_demand_gets_eight_runs_at_a_time(void)
{
    start_row();
    for (size_t slot = 0; slot < 600 * SLOTS_PER_RUN; slot++)
        CHECK(mm_malloc(SLOT) != NULL);
    allocate_until_the_heap_grows(PAGE); /* a free block would limit the number */
    const size_t before = count_runs();
    while (count_runs() == before)
        for (size_t slot = 0; slot < SLOTS_PER_RUN; slot++)
            CHECK(mm_malloc(SLOT) != NULL);
    CHECK(count_runs() == before + 8);
}

static void runs_are_not_examined_again_until_a_slot_is_returned(void)
{
    start_with_runs();
    thin_run(0, 1 | 2);
    thin_run(1, 1 | 2);
    allocate_until_the_heap_grows(2 * PAGE);
    const uint64_t without_dissolving = allocate_until_the_heap_grows(2 * PAGE + GRAIN);
    CHECK(allocate_until_the_heap_grows(2 * PAGE) <= without_dissolving);
}

static void a_listed_block_of_the_class_below_is_used_before_a_new_run(void)
{
    enum { BELOW = 3 * GRAIN, REQUEST = BELOW + HEADER, FEW = 3 };
    model_start(ROOMY_HEAP);
    while (first_block("tables").size == 0)
        CHECK(mm_malloc(LARGE) != NULL);
    void *const block = mm_malloc(BELOW);
    for (size_t i = 0; i < FEW; i++)
        CHECK(lies_in(mm_malloc(REQUEST), "allocated"));
    mm_free(block);
    CHECK(mm_malloc(REQUEST) == block);
    CHECK(lies_in(mm_malloc(REQUEST), "run"));
}

static void a_slot_moves_once_it_is_cut_to_exactly_half(void)
{
    enum { HALF = 2 * GRAIN };
    start_row();
    void *slot = NULL;
    for (size_t tries = 0; slot == NULL || !lies_in(slot, "run"); tries++) {
        CHECK(tries < IDS);
        slot = mm_malloc(2 * HALF);
    }
    CHECK(mm_realloc(slot, HALF + 1) == slot);
    CHECK(mm_usable_size(mm_realloc(slot, HALF)) < 2 * HALF);
}

void test_runs(void)
{
    RUN(a_flush_frees_a_run_only_if_no_slot_is_in_use);
    RUN(returned_slots_are_used_before_a_new_run_is_made);
    RUN(thinned_runs_dissolve_except_the_first_of_their_class);
    RUN(a_run_dissolves_once_no_two_slots_in_use_touch);
    RUN(runs_do_not_dissolve_for_a_request_of_over_two_pages);
    RUN(a_new_run_goes_in_a_free_block_that_holds_a_whole_page);
    RUN(a_class_in_great_demand_gets_eight_runs_at_a_time);
    RUN(runs_are_not_examined_again_until_a_slot_is_returned);
    RUN(a_listed_block_of_the_class_below_is_used_before_a_new_run);
    RUN(a_slot_moves_once_it_is_cut_to_exactly_half);
}
