/* Where realloc puts a block, how much slack it gives, and what becomes of the space it leaves. */
#include "memlib.h"
#include "mm.h"
#include "tests/check.h"
#include "tests/mm/row.h"
#include "tests/mm/suites.h"

enum { BEFORE, BLOCK, AFTER };
enum { SIZE = 8192, STEP = 64 };

/* Starts a heap with BLOCK between free blocks of these sizes, or none for 0. Returns BLOCK. */
static char *start_between(size_t before, size_t size, size_t after)
{
    start_row();
    if (before != 0)
        add_block(BEFORE, before);
    char *const block = add_block(BLOCK, size);
    if (after != 0)
        add_block(AFTER, after);
    add_separator();
    free_now(BEFORE);
    free_now(AFTER);
    return block;
}

/* The same with nothing free before it, and BLOCK has grown once, to SIZE. */
static char *start_grown(size_t after)
{
    char *const block = start_between(0, SIZE - SMALL, SMALL + after);
    CHECK(resize_block(BLOCK, SIZE) == block);
    return block;
}

static size_t size_after_resizing_to(size_t size)
{
    return block_at(resize_block(BLOCK, size)).size;
}

static void a_large_block_that_moves_is_coalesced_at_once(void)
{
    const size_t requests[] = {2 * SIZE, 16};
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        const char *const old = start_between(SMALL, SIZE, SMALL);
        model_resize(BLOCK, requests[i]);
        CHECK(model_block(BLOCK) != old && lies_in(old, "free") && block_at(old).size > SIZE);
    }
}

static void only_a_second_small_step_gets_an_eighth_of_slack(void)
{
    const size_t room_after[] = {0, SIZE}; /* it moves, or grows in place */
    for (size_t i = 0; i < sizeof room_after / sizeof *room_after; i++) {
        start_between(0, SIZE, room_after[i]);
        CHECK(size_after_resizing_to(SIZE + STEP) == SIZE + STEP);
        start_grown(room_after[i]);
        CHECK(size_after_resizing_to(SIZE + STEP) == SIZE + STEP + SIZE / 8);
        start_grown(room_after[i]);
        CHECK(size_after_resizing_to(SIZE + SIZE / 4) == SIZE + SIZE / 4);
    }
}

static void a_block_takes_less_slack_rather_than_move(void)
{
    const char *const block = start_grown(2 * STEP);
    CHECK(resize_block(BLOCK, SIZE + STEP) == block && block_at(block).size == SIZE + 2 * STEP);
}

static void a_small_block_gets_no_slack(void)
{
    start_between(0, SMALL, SIZE);
    for (size_t size = SMALL + DWORD; size <= LARGE; size += DWORD)
        CHECK(size_after_resizing_to(size) == size);
}

static void a_grown_block_keeps_its_slack_until_it_is_cut_by_an_eighth(void)
{
    start_grown(0);
    CHECK(size_after_resizing_to(SIZE - SIZE / 8 + DWORD) == SIZE);
    CHECK(size_after_resizing_to(SIZE - SIZE / 8 - DWORD) == SIZE - SIZE / 8 - DWORD);
}

static void a_growing_block_slides_down_if_that_gains_over_a_sixteenth(void)
{
    for (size_t before = SIZE / 16; before <= SIZE / 16 + DWORD; before += DWORD) {
        const char *const block = start_between(before, SIZE, SIZE);
        CHECK(resize_block(BLOCK, SIZE + STEP) == (before > SIZE / 16 ? block - before : block));
    }
}

static void the_last_block_slides_only_to_keep_the_heap_from_growing(void)
{
    start_row();
    const char *const before = add_block(BEFORE, SIZE);
    const char *const block = add_block(BLOCK, SIZE);
    add_block(AFTER, SMALL);
    free_now(BEFORE);
    free_now(AFTER);
    const size_t heap_size = mem_heapsize();
    CHECK(resize_block(BLOCK, SIZE + SMALL) == block);
    CHECK(resize_block(BLOCK, SIZE + SIZE / 2) < block && mem_heapsize() == heap_size);
    CHECK(lies_in(before, "free")); /* it leaves a little, for small blocks */
}

static void a_shrinking_block_moves_only_if_halved_to_the_size_of_a_slot(void)
{
    const struct {
        size_t size, request;
        bool moves;
    } cases[] = {{SIZE, 128, true}, {SIZE, 129, false}, {240, 112, true}, {240, 128, false}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *const block = start_between(0, cases[i].size, 0);
        model_resize(BLOCK, cases[i].request);
        CHECK((model_block(BLOCK) != block) == cases[i].moves);
        CHECK(mm_usable_size(model_block(BLOCK)) <= cases[i].request + DWORD);
    }
}

void test_resizing(void)
{
    RUN(a_large_block_that_moves_is_coalesced_at_once);
    RUN(only_a_second_small_step_gets_an_eighth_of_slack);
    RUN(a_block_takes_less_slack_rather_than_move);
    RUN(a_small_block_gets_no_slack);
    RUN(a_grown_block_keeps_its_slack_until_it_is_cut_by_an_eighth);
    RUN(a_growing_block_slides_down_if_that_gains_over_a_sixteenth);
    RUN(the_last_block_slides_only_to_keep_the_heap_from_growing);
    RUN(a_shrinking_block_moves_only_if_halved_to_the_size_of_a_slot);
}
