/* Where runs are made, and when they are used again, freed or broken up. */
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

static void allocate_until_the_heap_grows(size_t size)
{
    for (const size_t before = mem_heapsize(); mem_heapsize() == before;)
        CHECK(mm_malloc(size - DWORD) != NULL);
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

/* Keeps the slots whose bits are set in `kept`, in every run. Returns a run in the middle. */
static const char *thin_all_runs(unsigned kept)
{
    const char *const middle = block_at(model_block(IDS / 2)).start;
    for (uint32_t id = 0; id < IDS; id++) {
        const block_info_t run = block_at(model_block(id));
        if (lies_in(run.start, "run") &&
            !(kept >> ((char *)model_block(id) - run.start) / SLOT & 1))
            model_resize(id, 0);
    }
    flush_now();
    return middle;
}

static void sparse_runs_break_up_into_groups_even_for_a_large_request(void)
{
    start_with_runs();
    const char *const run = thin_all_runs(2 | 4 | 64);
    for (size_t i = 0; i < 3; i++)
        allocate_until_the_heap_grows(8 * RUN_SIZE);
    CHECK(block_at(run + 2 * SLOT).start == run + SLOT && lies_in(run + SLOT, "group"));
    CHECK(lies_in(run + 4 * SLOT, "free") && lies_in(run + 6 * SLOT, "group"));
    CHECK(mm_usable_size(run + SLOT) == SLOT && mm_usable_size(run + 6 * SLOT) == SLOT);
    CHECK(first_block("run").size != 0); /* the class keeps one */
    model_verify();
}

static void a_few_sparse_runs_are_left_alone(void)
{
    start_with_runs();
    const char *const run = thin_run(0, 1);
    thin_run(1, 1);
    allocate_until_the_heap_grows(2 * RUN_SIZE);
    CHECK(lies_in(run, "run"));
}

/* Half of each run is returned: in a row, or in single slots. */
static void other_runs_break_up_only_if_that_makes_room_for_the_request(void)
{
    const struct {
        unsigned kept;
        uint32_t size;
        bool reused;
    } cases[] = {{0x307, 200, true}, {0x307, 240, false}, {0x155, 32, true}, {0x155, 200, false}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        enum { SLOTS = 20000, LATER = 100000 };
        model_start(ROOMY_HEAP);
        for (uint32_t id = 0; id < SLOTS; id++)
            model_resize(id, SLOT);
        const char *const first = first_block("run").start;
        for (uint32_t id = 0; id < SLOTS; id++)
            if (!(cases[i].kept >> (size_t)((char *)model_block(id) - first) % RUN_SIZE / SLOT & 1))
                model_resize(id, 0);
        const size_t before = mem_heapsize();
        for (uint32_t id = 0; id < LATER / cases[i].size; id++)
            model_resize(SLOTS + id, cases[i].size - HEADER);
        CHECK((mem_heapsize() - before < LATER / 2) == cases[i].reused);
        CHECK((first_block("group").size != 0) == cases[i].reused);
        model_verify();
    }
}

static void a_group_splits_wherever_a_slot_is_freed_and_keeps_its_usable_sizes(void)
{
    for (size_t freed = 0; freed < 3; freed++) {
        start_with_runs();
        const char *const run = thin_all_runs(2 | 4 | 8);
        while (!lies_in(run + SLOT, "group"))
            allocate_until_the_heap_grows(8 * RUN_SIZE);
        const size_t used = mm_used_bytes();
        for (uint32_t id = 0; id < IDS; id++)
            if (model_block(id) == run + (1 + freed) * SLOT)
                free_now(id);
        for (size_t slot = 0; slot < 3; slot++) {
            const char *const at = run + (1 + slot) * SLOT;
            CHECK(slot == freed ? lies_in(at + DWORD, "free") : mm_usable_size(at) == SLOT);
        }
        CHECK(mm_used_bytes() == used - SLOT);
        model_verify();
    }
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

static void a_new_run_goes_in_a_free_block_that_holds_a_whole_run(void)
{
    start_row();
    const char *const best_fit = add_block(0, RUN_SIZE);
    add_separator();
    const char *const longer = add_block(1, 2 * RUN_SIZE);
    add_separator();
    CHECK((block_at(next_slot()).start - best_fit) % RUN_SIZE != 0); /* so no run fits there */
    allocate_until_the_heap_grows(RUN_SIZE); /* uses up the other free blocks */
    free_now(0);
    free_now(1);
    const size_t heap_size = mem_heapsize();
    while ((size_t)(next_slot() - longer) >= 2 * RUN_SIZE)
        CHECK(mem_heapsize() == heap_size);
}

static size_t count_runs(void)
{
    size_t count = 0;
    for (const char *run = first_block("run").start; !lies_in(run, "wilderness"); run += RUN_SIZE)
        count += lies_in(run, "run");
    return count;
}

static void a_class_in_great_demand_gets_eight_runs_at_a_time(void)
{
    start_row();
    for (size_t slot = 0; slot < 600 * SLOTS_PER_RUN; slot++)
        CHECK(mm_malloc(SLOT) != NULL);
    allocate_until_the_heap_grows(RUN_SIZE); /* a free block would limit the number */
    const size_t before = count_runs();
    while (count_runs() == before)
        for (size_t slot = 0; slot < SLOTS_PER_RUN; slot++)
            CHECK(mm_malloc(SLOT) != NULL);
    CHECK(count_runs() == before + 8);
}

static void a_slot_moves_once_it_is_cut_to_exactly_half(void)
{
    enum { HALF = 2 * DWORD };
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
    RUN(sparse_runs_break_up_into_groups_even_for_a_large_request);
    RUN(a_few_sparse_runs_are_left_alone);
    RUN(other_runs_break_up_only_if_that_makes_room_for_the_request);
    RUN(a_group_splits_wherever_a_slot_is_freed_and_keeps_its_usable_sizes);
    RUN(a_new_run_goes_in_a_free_block_that_holds_a_whole_run);
    RUN(a_class_in_great_demand_gets_eight_runs_at_a_time);
    RUN(a_slot_moves_once_it_is_cut_to_exactly_half);
}
