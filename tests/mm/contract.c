/* What mm.h promises, and the faults that well-known allocators have shipped. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>

#include "memlib.h"
#include "mm.h"
#include "tests/check.h"
#include "tests/mm/model.h"
#include "tests/mm/suites.h"

enum { MIB = 1 << 20, HEADER = MM_ALIGNMENT / 2 };

static volatile size_t zero; /* a constant 0 draws a false warning from gcc -flto */

static void null_and_zero_act_as_in_libc(void)
{
    model_start(ROOMY_HEAP);
    mm_free(NULL);
    CHECK(mm_usable_size(NULL) == 0);
    void *const first = mm_malloc(zero);
    void *const second = mm_realloc(NULL, zero);
    CHECK(first != NULL && second != NULL && first != second);
    CHECK(mm_realloc(first, 0) == NULL);
    CHECK(mm_malloc(zero) == first);
    CHECK(mm_usable_size(mm_realloc(NULL, 100)) >= 100);
    model_verify();
}

static void a_freed_block_serves_the_same_request_again(void)
{
    model_start(ROOMY_HEAP);
    for (size_t round = 0; round < 3; round++) { /* without tables, with tables, with runs */
        for (size_t size = 0; size < 1100; size++) {
            void *const block = mm_malloc(size);
            mm_free(block);
            CHECK(block != NULL && mm_malloc(size) == block);
            mm_free(block);
        }
        for (size_t i = 0; i < 20; i++)
            CHECK(mm_malloc(round * 9000) != NULL);
        CHECK(mm_malloc(500) != NULL);
    }
}

static void calloc_zeroes_and_refuses_overflow(void)
{
    static const char zeroes[3000];
    model_start(ROOMY_HEAP);
    CHECK(memcmp(mm_calloc(1000, 3), zeroes, sizeof zeroes) == 0);
    CHECK(mm_calloc(zero, SIZE_MAX) != NULL && mm_calloc(SIZE_MAX, zero) != NULL);
    const size_t refused[][2] = {
        {SIZE_MAX / 2 + 2, 2}, {2, SIZE_MAX / 2 + 2}, {SIZE_MAX, SIZE_MAX}, {ROOMY_HEAP, 1}};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        errno = 0;
        CHECK(mm_calloc(refused[i][0], refused[i][1]) == NULL && errno == ENOMEM);
    }
    model_verify();
}

static void init_fails_without_memory_and_can_be_tried_again(void)
{
    model_start(ROOMY_HEAP);
    fail_sbrk(0, 1);
    CHECK(mm_init() == -1);
    model_restart();
    model_resize(0, 100);
    model_verify();
}

/* A size near a power of two can wrap in rounding, in an int or in a word, to a size on a list. */
static void enormous_requests_fail_with_every_list_populated(void)
{
    enum { SLOT, BLOCK, LAST, NEW };
    model_start(ROOMY_HEAP);
    for (uint32_t id = NEW; id < 3000; id++)
        model_resize(id, 1 + id % 600);
    model_resize(SLOT, 8);
    model_resize(BLOCK, 5000);
    model_resize(LAST, 90000);
    for (uint32_t id = NEW; id < 3000; id += 2)
        model_resize(id + 1, 0);
    model_resize(NEW, 0);

    const size_t edges[] = {0, SIZE_MAX / 2, UINT32_MAX, INT_MAX};
    for (size_t edge = 0; edge < sizeof edges / sizeof *edges; edge++) {
        for (size_t size = edges[edge] - 600; size != edges[edge] + 600; size++)
            for (uint32_t id = SLOT; id <= NEW && size > ROOMY_HEAP; id++)
                CHECK(!model_try(id, size));
        model_verify();
    }
}

static void shrinking_stays_in_place_and_frees_the_rest(void)
{
    model_start(ROOMY_HEAP);
    model_resize(0, 9000);
    model_resize(1, 100);
    const void *const before = model_block(0);
    const size_t heap_size = mem_heapsize();
    model_resize(0, 200);
    CHECK(model_block(0) == before);
    model_resize(2, 8000);
    CHECK(mem_heapsize() == heap_size);
    model_verify();
}

static void growing_takes_the_next_block_or_the_wilderness(void)
{
    model_start(ROOMY_HEAP);
    model_resize(0, 1000);
    model_resize(1, 1000);
    model_resize(2, 1000);
    const void *const first = model_block(0);
    const void *const last = model_block(2);
    model_resize(2, 50000);
    CHECK(model_block(2) == last);
    model_resize(1, 0);
    model_resize(0, 2000);
    CHECK(model_block(0) == first);
    model_verify();
}

static void growing_slides_down_rather_than_grow_the_heap(void)
{
    model_start(ROOMY_HEAP);
    model_resize(0, 1000);
    model_resize(1, 1000);
    model_resize(2, 1000);
    const void *const first = model_block(0);
    const size_t heap_size = mem_heapsize();
    model_resize(0, 0);
    model_resize(1, 2000);
    CHECK(model_block(1) == first && mem_heapsize() == heap_size);
    model_verify();
}

/* Under link-time optimisation the compiler sees these stores beside the allocator's own. */
static void payloads_of_any_type_survive_reuse(void)
{
    model_start(ROOMY_HEAP);
    for (int round = 0; round < 100; round++) {
        double *numbers = mm_malloc(2 * sizeof *numbers);
        numbers[0] = numbers[1] = round;
        numbers = mm_realloc(numbers, 200 * sizeof *numbers);
        uint16_t *const shorts = mm_malloc(8 * sizeof *shorts);
        shorts[0] = shorts[1] = UINT16_MAX;
        CHECK(numbers[0] == round && numbers[1] == round);
        mm_free(round % 2 ? (void *)numbers : shorts);
    }
    model_verify();
}

/* Gives the allocator address space that is only paid for where it is touched. */
static void start_on_untouched_memory(size_t size)
{
    void *const memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(memory != MAP_FAILED);
    mem_init_at(memory, size);
    CHECK(mm_init() == 0);
}

static void sizes_do_not_collide_with_flags_or_run_off_the_bins(void)
{
    start_on_untouched_memory(600 * MIB);
    for (size_t block = 0; block < 100; block++)
        CHECK(mm_malloc(8) != NULL);
    for (size_t power = 2048; power <= 256 * MIB; power *= 2) {
        char *const block = mm_malloc(power - HEADER);
        CHECK(mm_usable_size(block) == power - HEADER && mm_malloc(600) != NULL);
        mm_free(block);
        CHECK(mm_malloc(power / 2 + 8) != NULL && mm_check());
    }
}

static void the_tables_can_move_among_free_blocks_of_every_size(void)
{
    void *blocks[200];
    size_t count = 0;
    model_start(2 * ROOMY_HEAP);
    for (size_t size = 12; size < 2 * MIB; size += 1 + size / 8) {
        blocks[count++] = mm_malloc(size);
        CHECK(mm_malloc(600) != NULL);
    }
    while (count > 0)
        mm_free(blocks[--count]);
    for (uint32_t id = 0; id < MODEL_IDS; id++) /* enough demand for a map of the whole heap */
        model_resize(id, 128);
    CHECK(mm_usable_size(model_block(MODEL_IDS - 1)) == 128);
    model_verify();
}

/* Where 8-byte alignment keeps offsets in 4 bytes, that is the limit. */
static void the_heap_reaches_4_gib_and_stops(void)
{
    start_on_untouched_memory((size_t)(UINT64_C(5) << 30));
    char *const largest = mm_malloc(INT_MAX - 16);
    CHECK(largest != NULL && mm_malloc(INT_MAX - 15) == NULL);
    for (size_t size = INT_MAX; size > 0; size /= 2)
        for (char *block; (block = mm_malloc(size)) != NULL;)
            block[0] = block[size - 1] = 1;
    CHECK(mem_heapsize() <= UINT32_MAX && mem_heapsize() > UINT32_MAX - 32 && mm_check());
    mm_free(largest);
    CHECK(mm_malloc(INT_MAX / 2) != NULL && mm_check());
}

static void heaps_and_blocks_pass_4_gib(void)
{
    const size_t large = (size_t)(UINT64_C(5) << 30);
    start_on_untouched_memory(2 * large + 256 * MIB);
    char *const first = mm_malloc(large);
    char *second = mm_malloc(100);
    CHECK(first != NULL && second >= first + large && mm_usable_size(first) >= large);
    first[large - 1] = second[0] = 1;
    second = mm_realloc(second, large);
    CHECK(second != NULL && second[0] == 1 && mm_malloc(large) == NULL && errno == ENOMEM);
    /* Until the demand is enough for a run map, and so for runs, above 4 GiB. */
    for (size_t i = 0; i < 3000000 && mm_usable_size(second) != 16; i++)
        second = mm_malloc(16);
    CHECK(mm_usable_size(second) == 16 && first[large - 1] == 1);
    mm_free(second);
    mm_free(first);
    CHECK(mm_malloc(large - MIB) == first && mm_check());
}

static void aligned_blocks_are_aligned_and_waste_nothing(void)
{
    enum { BLOCKS = 2000 };
    static char *blocks[BLOCKS];
    rng_t rng = rng_seeded(1);
    model_start(ROOMY_HEAP);
    for (size_t step = 0; step < 5 * BLOCKS; step++) {
        const size_t alignment = (size_t)1 << rng_below(&rng, 13);
        const size_t size = rng_skewed(&rng, 1, 2000) - 1;
        char **const block = &blocks[rng_below(&rng, BLOCKS)];
        mm_free(*block);
        *block = mm_aligned_alloc(alignment, size);
        CHECK(*block != NULL && (uintptr_t)*block % alignment == 0);
        CHECK(mm_usable_size(*block) >= size && mm_usable_size(*block) <= size + 2 * MM_ALIGNMENT);
        memset(*block, 0xEE, mm_usable_size(*block));
        model_random_request(&rng, 500, 200);
    }
    model_verify();
}

static void impossible_alignments_are_refused(void)
{
    const struct {
        size_t alignment, size;
        int error;
    } refused[] = {{0, 8, EINVAL},         {24, 8, EINVAL},          {SIZE_MAX / 2 + 1, 8, ENOMEM},
                   {64, SIZE_MAX, ENOMEM}, {64, ROOMY_HEAP, ENOMEM}, {2 * ROOMY_HEAP, 8, ENOMEM}};
    model_start(ROOMY_HEAP);
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        errno = 0;
        CHECK(mm_aligned_alloc(refused[i].alignment, refused[i].size) == NULL);
        CHECK(errno == refused[i].error);
    }
    CHECK(mm_aligned_alloc(64, 8) != NULL);
    model_verify();
}

static void used_bytes_counts_the_live_blocks_alone(void)
{
    enum { IDS = 3000 };
    rng_t rng = rng_seeded(1);
    model_start(ROOMY_HEAP);
    for (size_t step = 0; step < 20000; step++) {
        model_random_request(&rng, IDS, 2000);
        if (step % 500 != 0)
            continue;
        size_t used = 0;
        for (uint32_t id = 0; id < IDS; id++)
            used += mm_usable_size(model_block(id));
        CHECK(mm_used_bytes() == used);
    }
}

static void a_reused_block_is_not_taken_for_a_growing_one(void)
{
    model_start(ROOMY_HEAP);
    model_resize(0, 3000);
    model_resize(1, 5000);
    model_resize(2, 5000);
    model_resize(1, 0);
    model_resize(0, 4000); /* grown, in place */
    const void *const grown = model_block(0);
    model_resize(0, 0);
    model_resize(0, 4000);
    model_resize(0, 3800);
    CHECK(model_block(0) == grown && mm_usable_size(grown) < 3800 + MM_ALIGNMENT);
}

static void any_heap_start_is_aligned(void)
{
    model_start(ROOMY_HEAP);
    for (int skipped = 0; skipped < 2 * MM_ALIGNMENT; skipped++) {
        mem_reset_brk();
        mem_sbrk(skipped);
        fail_sbrk(1, 1);
        CHECK(mm_init() == ((8 + skipped) % MM_ALIGNMENT == 0 ? 0 : -1));
        fail_sbrk(0, 0);
        CHECK(mm_init() == 0);
        const void *const block = mm_malloc(1);
        CHECK(block != NULL && (uintptr_t)block % MM_ALIGNMENT == 0);
    }
}

void test_contract(void)
{
    RUN(null_and_zero_act_as_in_libc);
    RUN(a_freed_block_serves_the_same_request_again);
    RUN(calloc_zeroes_and_refuses_overflow);
    RUN(init_fails_without_memory_and_can_be_tried_again);
    RUN(enormous_requests_fail_with_every_list_populated);
    RUN(shrinking_stays_in_place_and_frees_the_rest);
    RUN(growing_takes_the_next_block_or_the_wilderness);
    RUN(growing_slides_down_rather_than_grow_the_heap);
    RUN(payloads_of_any_type_survive_reuse);
    RUN(sizes_do_not_collide_with_flags_or_run_off_the_bins);
    RUN(the_tables_can_move_among_free_blocks_of_every_size);
    RUN(aligned_blocks_are_aligned_and_waste_nothing);
    RUN(impossible_alignments_are_refused);
    RUN(used_bytes_counts_the_live_blocks_alone);
    RUN(a_reused_block_is_not_taken_for_a_growing_one);
    RUN(any_heap_start_is_aligned);
    if (SIZE_MAX == UINT32_MAX)
        puts("skip heaps of 4 GiB: needs a 64-bit build");
    else if (MM_ALIGNMENT == 8)
        RUN(the_heap_reaches_4_gib_and_stops);
    else
        RUN(heaps_and_blocks_pass_4_gib);
}
