/* When a heap gets its tables, where they go, and how they grow. */
#include "memlib.h"
#include "mm.h"
#include "tests/check.h"
#include "tests/mm/row.h"
#include "tests/mm/suites.h"

enum { BLOCKS_FOR_TABLES = 16, SIZE = 4096 };

/* Starts a heap that has no tables yet, but gets them at the next request. */
static void start_with_16_blocks(void)
{
    model_start(ROOMY_HEAP);
    for (uint32_t id = 0; id < BLOCKS_FOR_TABLES; id++)
        add_block(id, SIZE);
}

static void a_heap_gets_tables_once_it_has_16_blocks(void)
{
    start_with_16_blocks();
    CHECK(first_block("tables").size == 0);
    resize_block(BLOCKS_FOR_TABLES, SIZE);
    CHECK(first_block("tables").size != 0);
}

static void the_tables_go_in_a_free_block_if_one_holds_them(void)
{
    start_with_16_blocks();
    const char *const gap = model_block(5);
    const size_t heap_size = mem_heapsize();
    free_now(5);
    resize_block(5, SMALL);
    CHECK(first_block("tables").start == gap && mem_heapsize() == heap_size);
}

static void a_flush_moves_the_tables_down_if_the_block_before_holds_them(void)
{
    start_with_16_blocks();
    resize_block(BLOCKS_FOR_TABLES, SIZE);
    const size_t size = first_block("tables").size;
    for (size_t gap = size - DWORD; gap <= size + DWORD; gap += DWORD) {
        model_restart();
        for (uint32_t id = 1; id < BLOCKS_FOR_TABLES; id++)
            add_block(id, SIZE);
        const char *const before = add_block(0, gap);
        resize_block(BLOCKS_FOR_TABLES, SIZE);
        free_now(0);
        CHECK(first_block("tables").start == (gap >= size ? before : before + gap));
        model_verify();
    }
}

static void the_tables_grow_by_a_quarter_at_a_time(void)
{
    start_with_16_blocks();
    resize_block(BLOCKS_FOR_TABLES, SIZE);
    size_t size = first_block("tables").size;
    for (size_t moves = 0; moves < 3;) {
        for (size_t slot = 0; slot < 200; slot++)
            CHECK(mm_malloc(64) != NULL);
        const size_t now = first_block("tables").size;
        CHECK(now == size || (now >= size + size / 4 - DWORD && now < size + size / 3));
        moves += now != size;
        size = now;
    }
}

void test_tables(void)
{
    RUN(a_heap_gets_tables_once_it_has_16_blocks);
    RUN(the_tables_go_in_a_free_block_if_one_holds_them);
    RUN(a_flush_moves_the_tables_down_if_the_block_before_holds_them);
    RUN(the_tables_grow_by_a_quarter_at_a_time);
}
