/* New space: how far the heap grows, and what the reserve takes of it. */
#include "memlib.h"
#include "mm.h"
#include "tests/check.h"
#include "tests/mm/row.h"
#include "tests/mm/suites.h"

static void the_heap_grows_by_the_shortfall_or_by_a_1024th_if_that_is_more(void)
{
    rng_t rng = rng_seeded(1);
    start_row();
    for (uint32_t id = 0; id < 200; id++) {
        const size_t size = rng_skewed(&rng, SMALL, 8000) / DWORD * DWORD;
        const size_t spare = first_block("wilderness").size;
        const size_t before = mem_heapsize();
        const size_t step = before / 1024 / DWORD * DWORD;
        add_block(id, size);
        const size_t grown = mem_heapsize() - before;
        CHECK(grown == (size <= spare ? 0 : size - spare > step ? size - spare : step));
    }
}

/* Starts a heap that has grown by this much since its last flush, and makes a small block as id 0.
 * Returns the size of the reserve that it came from. */
static size_t reserve_after_growth_of(size_t growth)
{
    enum { PIECE = 4096 };
    start_row();
    for (size_t grown = 0; grown < growth; grown += PIECE)
        CHECK(mm_malloc(PIECE - HEADER) != NULL);
    resize_block(0, SMALL);
    return SMALL + first_block("reserve").size;
}

static void the_reserve_is_a_sixteenth_of_the_growth_since_a_flush(void)
{
    for (size_t growth = 1 << 14; growth <= 1 << 18; growth *= 4) {
        const size_t reserved = reserve_after_growth_of(growth);
        CHECK(reserved <= growth / 16 + SMALL && reserved >= growth / 16 - SMALL);
    }
}

static void the_reserve_is_at_most_a_64th_of_the_heap(void)
{
    const size_t reserved = reserve_after_growth_of(1 << 20);
    CHECK(reserved <= mem_heapsize() / 64);
}

static void only_a_block_under_half_the_size_of_the_last_comes_from_the_reserve(void)
{
    reserve_after_growth_of(1 << 18);
    const char *const reserve = first_block("reserve").start;
    CHECK(resize_block(1, 2048) > reserve); /* half of the last */
    CHECK(resize_block(2, 1024) > reserve); /* half of that */
    CHECK(resize_block(3, 512 - DWORD) == reserve);
}

static void the_reserve_is_not_counted_as_used(void)
{
    reserve_after_growth_of(1 << 18);
    const size_t used = mm_used_bytes();
    const char *const reserve = first_block("reserve").start;
    CHECK(resize_block(1, SMALL) == reserve);
    CHECK(mm_used_bytes() == used + SMALL - HEADER);
}

static void a_huge_request_frees_the_reserve(void)
{
    reserve_after_growth_of(1 << 18);
    CHECK(first_block("reserve").size != 0);
    resize_block(1, 1 << 17);
    CHECK(first_block("reserve").size == 0);
}

void test_growth(void)
{
    RUN(the_heap_grows_by_the_shortfall_or_by_a_1024th_if_that_is_more);
    RUN(the_reserve_is_a_sixteenth_of_the_growth_since_a_flush);
    RUN(the_reserve_is_at_most_a_64th_of_the_heap);
    RUN(only_a_block_under_half_the_size_of_the_last_comes_from_the_reserve);
    RUN(the_reserve_is_not_counted_as_used);
    RUN(a_huge_request_frees_the_reserve);
}
