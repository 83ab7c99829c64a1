/* Sequences of calls: random ones, and every short one from each state that the heap can be in. */
#include "memlib.h"
#include "mm.h"
#include "tests/check.h"
#include "tests/mm/inspect.h"
#include "tests/mm/model.h"
#include "tests/mm/suites.h"

static void random_calls_keep_every_byte(void)
{
    static const struct {
        uint32_t ids, largest;
    } mixes[] = {{12, 3000}, {100, 100}, {300, 600}, {1200, 128}, {600, 5000}, {60, 200000}};
    model_start(ROOMY_HEAP);
    for (uint32_t mix = 0; mix < sizeof mixes / sizeof *mixes; mix++) {
        rng_t rng = rng_seeded(mix);
        model_restart();
        for (uint32_t step = 1; step <= 9000; step++) {
            model_random_request(&rng, mixes[mix].ids, mixes[mix].largest);
            CHECK(mm_check());
            if (step % 3000 == 0) { /* a phase ends, and leaves a few survivors */
                model_verify();
                for (uint32_t id = 3; id < mixes[mix].ids; id++)
                    model_resize(id, 0);
            }
        }
    }
}

/* ---- Every short sequence ---- */

/* The least size, the first above the least block, the last and first on either side of the limits
 * on slots and on quick lists, and one that is huge in a small heap. */
enum { LARGEST_QUICK = 62 * MM_ALIGNMENT + MM_ALIGNMENT / 2 };
static const size_t sizes[] = {
    1, 3 * MM_ALIGNMENT / 2 + 1, 128, 129, LARGEST_QUICK, LARGEST_QUICK + 1, 3000};

/* A call is a malloc of each size, a realloc of the newest block to each, or a free of the newest
 * or the one before it. */
enum { SIZES = sizeof sizes / sizeof *sizes, CALLS = 2 * SIZES + 2, MAX_LENGTH = 4 };

static uint32_t next_id;
/* Bytes at the start of the heap that no call uses, and that therefore need not be saved. */
static size_t constant_bytes;

static void add_blocks(size_t count, size_t size)
{
    while (count-- > 0)
        model_resize(next_id++, size);
}

static void make_call(size_t call)
{
    if (call < SIZES)
        model_try(next_id++, sizes[call]);
    else if (call < 2 * SIZES)
        model_try(next_id - 1, sizes[call - SIZES]);
    else
        model_resize(call == 2 * SIZES ? next_id - 1 : next_id - 2, 0);
}

/* Tries every sequence of up to `length` calls from the current state, and checks the heap after
 * each. Sequences that begin with the same calls share the work of making them. */
static void try_every_sequence(size_t length) // NOLINT(misc-no-recursion): MAX_LENGTH deep
{
    snapshot_t *const start = model_save(constant_bytes);
    const uint32_t first_id = next_id;
    for (size_t call = 0; call < CALLS; call++) {
        model_restore(start);
        next_id = first_id;
        make_call(call);
        model_verify();
        if (length > 1)
            try_every_sequence(length - 1);
    }
    free(start);
}

static void empty(void)
{
}

static void about_to_get_tables(void)
{
    add_blocks(13, 20);
    add_blocks(2, 600);
    model_resize(5, 0);
}

static void about_to_get_runs(void)
{
    add_blocks(17, 40);
    add_blocks(3, 1);
    add_blocks(3, 128);
}

static void with_runs_nearly_empty(void)
{
    add_blocks(32, 128);
    add_blocks(4, 128);
    for (uint32_t id = 20; id < next_id - 2; id++)
        model_resize(id, 0);
}

static void large_with_a_reserve(void)
{
    constant_bytes = 1 << 17;
    CHECK(mm_malloc(constant_bytes) != NULL);
    for (size_t pair = 0; pair < 9; pair++) {
        add_blocks(1, 129);
        CHECK(mm_malloc(700) != NULL);
    }
    add_blocks(2, 512);
}

static void full(void)
{
    about_to_get_runs();
    add_blocks(1, 128);
    add_blocks(3, 1);
    add_blocks(2, 600);
    fail_sbrk(0, SIZE_MAX);
}

static void start_from(void (*prepare)(void))
{
    model_restart();
    next_id = 2;
    constant_bytes = 0;
    prepare();
}

static bool has_after(void (*prepare)(void), const char *use)
{
    start_from(prepare);
    return first_block(use).size != 0;
}

/* A change of policy could otherwise leave a state untried, with no test failing. */
static void the_states_are_what_their_names_say(void)
{
    model_start(ROOMY_HEAP);
    CHECK(!has_after(about_to_get_tables, "tables"));
    add_blocks(MAX_LENGTH, 3000);
    CHECK(first_block("tables").size != 0);
    CHECK(!has_after(about_to_get_runs, "run"));
    add_blocks(MAX_LENGTH, 1);
    CHECK(first_block("run").size != 0);
    CHECK(has_after(with_runs_nearly_empty, "run"));
    CHECK(has_after(large_with_a_reserve, "reserve"));
}

static void every_short_sequence_works_from_every_state(void)
{
    void (*const states[])(void) = {
        empty, about_to_get_tables, about_to_get_runs, with_runs_nearly_empty, large_with_a_reserve,
        full};
    model_start(ROOMY_HEAP);
    for (size_t state = 0; state < sizeof states / sizeof *states; state++) {
        start_from(states[state]);
        try_every_sequence(MAX_LENGTH);
    }
}

void test_sequences(void)
{
    RUN(random_calls_keep_every_byte);
    RUN(the_states_are_what_their_names_say);
    RUN(every_short_sequence_works_from_every_state);
}
