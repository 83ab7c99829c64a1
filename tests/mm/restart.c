/* mm_init resets everything. Each test has a process of its own, so its first heap has no history.
 */
#include <string.h>

#include "memlib.h"
#include "mm.h"
#include "tests/check.h"
#include "tests/mm/inspect.h"
#include "tests/mm/model.h"
#include "tests/mm/suites.h"

enum { HISTORIES = 20, STEPS = 1500, IDS = 300 };

/* Uses the heap, and stops just after a flush, or with a reserve, or with runs half in use. */
static void make_history(uint32_t seed)
{
    rng_t rng = rng_seeded(seed);
    const uint32_t largest = rng_skewed(&rng, 100, 20000);
    for (uint32_t steps = rng_skewed(&rng, 100, 8000); steps > 0; steps--)
        model_random_request(&rng, 2000, largest);
    if (seed % 3 == 0)
        mm_used_bytes();
    if (seed % 3 == 2) {
        for (uint32_t id = 2000; id < 2000 + 3 * 8000; id++)
            model_resize(2000 + id % 8000, id < 10000 || id % 2 == 0 ? 32 : 0);
        CHECK(mm_malloc(mem_heapsize()) != NULL);
        model_resize(2000, 0);
    }
    while (seed % 3 == 1 && first_block("reserve").size == 0)
        CHECK(mm_malloc(20000) != NULL && mm_malloc(600) != NULL);
}

static void init_resets_every_global(void)
{
    bool changed[GLOBALS] = {false};
    model_start(ROOMY_HEAP);
    const globals_t fresh = copy_globals();
    for (uint32_t seed = 0; seed < HISTORIES; seed++) {
        make_history(seed);
        const globals_t used = copy_globals();
        model_restart();
        const globals_t reset = copy_globals();
        for (size_t i = 0; i < GLOBALS; i++) {
            CHECK(reset.values[i] == fresh.values[i]);
            changed[i] |= used.values[i] != fresh.values[i];
        }
    }
    for (size_t i = 0; i < GLOBALS; i++)
        CHECK(changed[i]); /* or its reset has not been tested */
}

typedef struct {
    uint64_t address, heap_size, work;
} outcome_t;

/* Makes the same requests each time, and records what each one did. */
static void record(outcome_t outcomes[STEPS])
{
    rng_t rng = rng_seeded(1);
    for (size_t step = 0; step < STEPS; step++) {
        const uint32_t id = rng_below(&rng, IDS);
        const bool freeing = step > IDS / 2 && rng_below(&rng, 3) == 0;
        words_touched = 0;
        model_resize(id, freeing ? 0 : rng_skewed(&rng, 8, step % 4 == 0 ? 9000 : 300));
        outcomes[step] = (outcome_t){(uintptr_t)model_block(id), mem_heapsize(), words_touched};
    }
}

/* This needs no list of the globals, and covers what the old heap's bytes hold too. */
static void after_init_requests_go_as_in_a_new_process(void)
{
    static outcome_t fresh[STEPS], again[STEPS];
    model_start(ROOMY_HEAP);
    record(fresh);
    for (uint32_t seed = 0; seed < HISTORIES; seed++) {
        model_restart();
        make_history(seed);
        model_restart();
        record(again);
        CHECK(memcmp(fresh, again, sizeof fresh) == 0);
    }
}

void test_restart(void)
{
    RUN(init_resets_every_global);
    RUN(after_init_requests_go_as_in_a_new_process);
}
