/* mm.c's use of space, compared with the plain best fit of the examples on the same requests. */
#include "memlib.h"
#include "mm.h"
#include "tests/check.h"
#include "tests/mm/model.h"
#include "tests/mm/suites.h"
#include "tools/tracegen/workload.h"

int plain_init(void), plain_check(void);
void *plain_malloc(size_t request), *plain_realloc(void *bp, size_t request), plain_free(void *bp);

#define mm_init plain_init
#define mm_malloc plain_malloc
#define mm_free plain_free
#define mm_realloc plain_realloc
#define mm_check plain_check
#define team plain_team
#include "examples/segregated.c" // NOLINT(bugprone-suspicious-include): to rename its functions

static void *plain_blocks[MODEL_IDS];

static void plain_request(uint32_t id, uint64_t old_size, uint64_t size)
{
    CHECK(id < MODEL_IDS);
    plain_blocks[id] = plain_realloc(old_size == 0 ? NULL : plain_blocks[id], (size_t)size);
    CHECK(size == 0 || plain_blocks[id] != NULL);
}

static workload_t load;

/* mm.c's heap, in hundredths of the best fit's, after the requests that `run` sends. */
static size_t percent_of_plain(void (*run)(request_sink_t *))
{
    model_restart();
    run(model_request);
    model_verify();
    const size_t ours = mem_heapsize();
    mem_reset_brk();
    CHECK(plain_init() == 0);
    run(plain_request);
    return 100 * ours / mem_heapsize();
}

static void run_load(request_sink_t *sink)
{
    run_workload(load, sink);
}

/* Phases of one size or a range. Each frees all its blocks, in order or not, and some keep a few
 * until the next has ended. */
static void run_phases(request_sink_t *sink)
{
    enum { PHASES = 8, KEPT = 5 };
    rng_t rng = rng_seeded(load.seed);
    for (uint32_t phase = 0; phase < PHASES; phase++) {
        const uint32_t least = rng_skewed(&rng, 8, 4000);
        const uint32_t most = least + least * rng_below(&rng, 3) / 2;
        const uint32_t count = rng_between(&rng, 100000, 200000) / most;
        const uint32_t stride = rng_below(&rng, 2) == 0 ? 1 : 30011; /* a prime above any count */
        const uint32_t first = phase % 2 * MODEL_IDS / 2;
        for (uint32_t i = 0; i < count; i++)
            sink(first + i, 0, rng_between(&rng, least, most));
        for (uint32_t i = 0; i < count - KEPT; i++)
            sink(first + KEPT + i * stride % (count - KEPT), 1, 0);
        for (uint32_t i = 0; i < KEPT && phase > 0; i++)
            sink(MODEL_IDS / 2 - first + i, 1, 0);
    }
}

static void wholly_free_memory_is_reused_whatever_came_before(void)
{
    enum { SEEDS = 40 };
    size_t total = 0;
    model_start(ROOMY_HEAP);
    for (load.seed = 1; load.seed <= SEEDS; load.seed++) {
        const size_t percent = percent_of_plain(run_phases);
        CHECK(percent <= 112);
        total += percent;
    }
    CHECK(total <= 90 * SEEDS);
}

static void shifting_sizes_cost_little_more_than_under_best_fit(void)
{
    const struct {
        const char *pattern;
        uint32_t count;
        size_t percent;
    } kinds[] = {{"wobble", 1000, 100},  {"drift", 1500, 115},     {"server", 1000, 115},
                 {"thin-up", 6000, 112}, {"thin-down", 4000, 115}, {"skewed", 3000, 106}};
    rng_t rng = rng_seeded(1);
    model_start(ROOMY_HEAP);
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        for (uint32_t seed = 1; seed <= 8; seed++) {
            const uint32_t small = rng_skewed(&rng, 16, 100);
            load = (workload_t){find_pattern(kinds[kind].pattern), kinds[kind].count, small,
                                small * rng_between(&rng, 3, 8), seed};
            const size_t percent = percent_of_plain(run_load);
            if (percent > kinds[kind].percent)
                printf("    %s %u %u: %zu%%\n", kinds[kind].pattern, small, load.large, percent);
            CHECK(percent <= kinds[kind].percent);
        }
    }
}

/* Blocks that are mostly small, and now and then very large. */
static void run_resizes(request_sink_t *sink)
{
    enum { BLOCKS = 2000 };
    rng_t rng = rng_seeded(1);
    for (uint32_t step = 0; step < 50 * BLOCKS; step++) {
        const uint32_t id = step < BLOCKS ? step : rng_below(&rng, BLOCKS);
        sink(id, step >= BLOCKS, rng_between(&rng, 1, rng_below(&rng, 50) == 0 ? 20000 : 100));
    }
}

static void resizing_at_random_does_not_inflate_the_heap(void)
{
    model_start(ROOMY_HEAP);
    CHECK(percent_of_plain(run_resizes) <= 95);
}

static void run_pairs_survive(request_sink_t *sink)
{
    for (uint32_t size = 48, first = 0; size <= 128; size += 16, first += 10000) {
        for (uint32_t id = 0; id < 400000 / size; id++)
            sink(first + id, 0, size);
        for (uint32_t id = 0; id < 400000 / size; id++)
            if (id % load.large >= load.small)
                sink(first + id, size, 0);
    }
}

static void survivors_side_by_side_keep_the_bound(void)
{
    model_start(ROOMY_HEAP);
    for (load.small = 2; load.small <= 4; load.small++)
        for (load.large = 9; load.large <= 40; load.large += 15)
            CHECK(percent_of_plain(run_pairs_survive) <= 125);
}

static void run_growing_string(request_sink_t *sink)
{
    rng_t rng = rng_seeded(load.seed);
    for (uint32_t i = 0; i < 6000; i++) {
        sink(i % 2, 0, 100 + 5 * i);
        if (i != 0)
            sink((i + 1) % 2, 1, 0);
        sink(2 + i, 0, rng_between(&rng, load.small, 2 * load.small));
    }
}

static void a_string_that_grows_among_kept_blocks_keeps_the_bound(void)
{
    model_start(ROOMY_HEAP);
    for (load.small = 40; load.small <= 160; load.small *= 2)
        CHECK(percent_of_plain(run_growing_string) <= 125);
}

void test_baseline(void)
{
    RUN(survivors_side_by_side_keep_the_bound);
    RUN(a_string_that_grows_among_kept_blocks_keeps_the_bound);
    RUN(resizing_at_random_does_not_inflate_the_heap);
    RUN(wholly_free_memory_is_reused_whatever_came_before);
    RUN(shifting_sizes_cost_little_more_than_under_best_fit);
}
