/* Which free block a search finds, and what the search may cost. */
#include "memlib.h"
#include "tests/check.h"
#include "tests/mm/row.h"
#include "tests/mm/suites.h"

/* Three sizes that share a bin, and are too large for what is left of the wilderness. */
enum { SHORT = 2048, MEDIUM = SHORT + 64, LONG = SHORT + 128 };

/* Starts a heap whose free blocks are `behind` of one size, and then `ahead` of another. They have
 * the ids from 0 up, and the last are the first in their bin. Returns block 0. */
static char *start_with_free(uint32_t behind, size_t size, uint32_t ahead, size_t ahead_size)
{
    start_row();
    for (uint32_t id = 0; id < behind + ahead; id++) {
        add_block(id, id < behind ? size : ahead_size);
        add_separator();
    }
    add_block(behind + ahead, 4 * size); /* for a test to free */
    add_separator();
    char *const first = model_block(0);
    for (uint32_t id = 0; id < behind + ahead; id++)
        free_now(id);
    return first;
}

static void a_search_compares_two_blocks_and_one_more_for_each_64_dwords_up_to_eight(void)
{
    const struct {
        size_t dwords;
        uint32_t tries;
    } cases[] = {{32, 2}, {64, 3}, {128, 4}, {320, 7}, {384, 8}, {1024, 8}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const size_t size = (cases[i].dwords + 1) * DWORD;
        for (uint32_t misses = cases[i].tries - 1; misses <= cases[i].tries; misses++) {
            const char *const fit = start_with_free(1, size, misses, size - DWORD);
            const char *const larger = model_block(1 + misses);
            free_now(1 + misses);
            CHECK(resize_block(0, size) == (misses < cases[i].tries ? fit : larger));
        }
    }
}

static void each_quarter_of_a_doubling_has_a_bin_and_the_nearest_is_used(void)
{
    enum { QUARTER = 8 * DWORD, BINS = 4 };
    const char *blocks[BINS];
    start_row();
    for (uint32_t id = 0; id < BINS; id++) {
        blocks[id] = add_block(id, (4 + id) * QUARTER);
        add_separator();
    }
    for (uint32_t id = 0; id < BINS; id++) /* in a shared bin, the larger would now be first */
        free_now(id);
    for (uint32_t id = 0; id < BINS; id++)
        CHECK(resize_block(id, 4 * QUARTER - DWORD) == blocks[id]);
}

static void one_search_brings_every_hidden_fit_to_the_front(void)
{
    enum { FITS = 10, MISSES = 100 };
    start_with_free(FITS, MEDIUM, MISSES, SHORT);
    const size_t heap_size = mem_heapsize();
    for (uint32_t id = 0; id < FITS; id++)
        resize_block(id, MEDIUM);
    CHECK(mem_heapsize() == heap_size);
}

static void each_failure_adds_eight_blocks_to_the_search_budget(void)
{
    enum { BLOCKS = 160, FAILURES = BLOCKS / 8 };
    const char *const fit = start_with_free(1, MEDIUM, BLOCKS - 1, SHORT);
    resize_block(0, LONG); /* searches the whole bin, and finds nothing */
    for (uint32_t id = 1; id < FAILURES; id++)
        CHECK(resize_block(id, MEDIUM) != fit);
    CHECK(resize_block(FAILURES, MEDIUM) == fit);
}

static void a_small_request_spares_the_larger_of_two_large_blocks(void)
{
    const char *const smaller = start_with_free(1, 8192, 3, 8192 + DWORD);
    CHECK(resize_block(0, SMALL) == smaller);
}

void test_bins(void)
{
    RUN(a_search_compares_two_blocks_and_one_more_for_each_64_dwords_up_to_eight);
    RUN(each_quarter_of_a_doubling_has_a_bin_and_the_nearest_is_used);
    RUN(a_small_request_spares_the_larger_of_two_large_blocks);
    RUN(one_search_brings_every_hidden_fit_to_the_front);
    RUN(each_failure_adds_eight_blocks_to_the_search_budget);
}
