/* mm_check and mm_dump, on heaps that are damaged on purpose. */
#include "tests/mm/subject.h"

#include "tests/check.h"
#include "tests/mm/suites.h"

/* Places in the sample heap. */
static offset_t used, last_used, hole, second_hole, quick_block, run, slot;
static size_t block_class, slot_class;

static offset_t allocate(size_t size)
{
    void *const ptr = mm_malloc(size);
    CHECK(ptr != NULL);
    return offset_of(memset(ptr, 0x5C, size));
}

static void build_sample(void)
{
    offset_t large[20];
    for (size_t i = 0; i < 20; i++)
        large[i] = allocate(1000);
    for (size_t i = 0; i < 100; i++)
        slot = allocate(24);
    quick_block = allocate(100);
    while (reserve == NONE) {
        allocate(900);
        allocate(700);
    }
    last_used = allocate(1100);
    used = large[1];
    hole = large[2];
    second_hole = large[4];
    mm_free(address_of(hole));
    mm_free(address_of(second_hole));
    release_pending();
    mm_free(address_of(large[6]));
    mm_free(address_of(quick_block));
    mm_free(address_of(slot));
    run = run_start(slot);
    block_class = class_for(100);
    slot_class = class_for(24);
}

/* A heap with one of everything. It ends where its memory does, so that a sanitizer sees any read
 * beyond it. */
static void start_sample(void)
{
    static size_t sample_size = ROOMY_HEAP;
    do {
        model_start(sample_size);
        build_sample();
    } while (sample_size == ROOMY_HEAP && (sample_size = mem_heapsize()) != 0);
    CHECK(mm_check());
}

/* Returns what a call printed on standard error. */
static const char *printed_by(void (*call)(void))
{
    static char text[1 << 16];
    FILE *const real = stderr;
    stderr = fmemopen(text, sizeof text, "w");
    text[0] = '\0';
    call();
    fclose(stderr);
    stderr = real;
    return text;
}

static bool consistent;

static void call_check(void)
{
    consistent = mm_check();
}

/* Checks that mm_check names this fault at this offset, and then starts a fresh sample. */
static void reports(offset_t offset, const char *fault)
{
    char expected[200];
    snprintf(expected, sizeof expected, "mm_check: heap offset %zu: %s", offset, fault);
    const char *const printed = printed_by(call_check);
    if (strncmp(printed, expected, strlen(expected)) != 0)
        printf("    expected %s\n    got      %s\n", expected, printed);
    CHECK(!consistent && strncmp(printed, expected, strlen(expected)) == 0);
    start_sample();
}

static void damaged_bounds_are_named(void)
{
    reports(0, "the heap is not the one");
    mem_reset_brk();
    reports(heap_end, "the heap is not the one");
    heap += GRAIN;
    reports(heap_end, "the heap is not the one");
    top = heap_end + GRAIN;
    reports(top, "the top lies outside");
}

static void damaged_blocks_are_named(void)
{
    start_sample();
    set_size(used, GRAIN);
    reports(used, "block is too small");
    set_size(hole, 0);
    reports(hole, "block is too small");
    set_size(last_used, size_of(last_used) + GRAIN);
    reports(last_used, "block overlaps the top");
    set_header(used, header(used) | PREV_FREE);
    reports(used, "PREV_FREE disagrees");
    set_header(hole + size_of(hole), size_of(hole + size_of(hole)));
    reports(hole + size_of(hole), "PREV_FREE disagrees");
    set_word(footer_before(hole + size_of(hole)), GRAIN);
    reports(hole, "footer differs");
    make_hole(last_used, size_of(last_used));
    reports(last_used, "free block escaped coalescing");
    make_hole(used, size_of(used));
    set_header(hole, header(hole) | PREV_FREE);
    reports(hole, "free block escaped coalescing");
}

static void damaged_bins_are_named(void)
{
    start_sample();
    const size_t bin = bin_of(size_of(hole));
    const offset_t tail = second_hole; /* the last hole in that bin */
    CHECK(word(bin_head(bin)) == hole && word(next_link(hole)) == tail);

    bin_remove(hole, size_of(hole));
    reports(hole, "free block is not linked");
    set_word(hole, UINT32_MAX);
    reports(hole, "free block is not linked");
    bin_mask ^= bit(bin);
    reports(bin_head(bin), "bin disagrees with the bin mask");
    bin_mask ^= bit(BINS - 1);
    reports(bin_head(BINS - 1), "bin disagrees with the bin mask");
    const offset_t strays[] = {UINT32_MAX, used + GRAIN, top - GRAIN, run};
    for (size_t i = 0; i < sizeof strays / sizeof *strays; i++) {
        set_word(next_link(tail), strays[i]);
        reports(next_link(tail), "bin's link does not point at a block");
    }
    set_word(next_link(tail), used);
    reports(used, "block in a bin is not marked free");
    set_word(next_link(tail), hole);
    reports(hole, "free block's back link is wrong");
    bin_remove(hole, size_of(hole));
    bin_insert(hole, 9000);
    reports(hole, "free block is in the wrong bin");
    release(split(used - size_of(used), size_of(used) - GRAIN));
    set_word(next_link(tail), used - GRAIN);
    reports(used - GRAIN, "free block is in the wrong bin");
    bin_remove(hole, size_of(hole));
    set_word(hole, next_link(hole));
    set_word(next_link(hole), hole);
    reports(bins, "some free blocks cannot be reached");
}

static void damaged_runs_are_named(void)
{
    start_sample();
    offset_t first = run; /* the first of the runs that lie together */
    while (map_entry(first - PAGE) != 0)
        first -= PAGE;
    const offset_t inside = round_up(used + 1, PAGE);
    const offset_t end = run_end(run);

    page_map[first / PAGE] &= TAG;
    reports(first, "run has no start");
    page_map[0] = RUN_START + 1;
    reports(FIRST_BLOCK, "run has no start");
    page_map[run / PAGE] = RUN_START + TALLY;
    reports(run, "run has an unknown class");
    set_size(first, PAGE);
    reports(first, "run's fence is damaged");
    page_map[end / PAGE] = 1;
    reports(end, "run's pages differ in class");
    page_map[inside / PAGE] = RUN_START + 1;
    reports(inside, "the map has a run where there is none");
    top = run + GRAIN;
    reports(run, "run has an impossible length");
    top = used;
    reports(first, "the map has a run where there is none");
    class_count = MAX_CLASSES;
    page_map[first / PAGE] = RUN_START + MAX_CLASSES;
    page_map[first / PAGE + 1] |= RUN_START;
    reports(first, "run has an impossible length");
}

static void damaged_quick_lists_are_named(void)
{
    start_sample();
    set_word(quick_block, used + GRAIN);
    reports(quick_block, "quick link does not point at a block");
    set_word(pending, UINT32_MAX);
    reports(pending, "quick link does not point at a block");
    set_word(slot, slot + GRAIN);
    reports(slot, "quick link does not point at a slot");
    set_word(slot, run + round_down(run_end(run) - run, 24));
    reports(slot, "quick link does not point at a slot");
    set_word(quick_block, slot);
    reports(slot, "slot is on the wrong list");
    set_word(quick_block, used);
    reports(used, "block is on the wrong quick list");
    const offset_t others[] = {hole, bins, reserve};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        set_word(pending, others[i]);
        reports(others[i], "block on a quick list has another use");
    }
    const offset_t freed[] = {slot, quick_block, pending};
    for (size_t i = 0; i < sizeof freed / sizeof *freed; i++) {
        mm_free(address_of(freed[i]));
        reports(freed[i], "quick list loops");
    }
    store(field(slot_class, SURPLUS), 1000);
    reports(offset_of(field(slot_class, HEAD)), "class's counters disagree");
    dirty_mask = 0;
    reports(offset_of(field(block_class, HEAD)), "class's counters disagree");
}

static void damage_to_our_own_blocks_is_named(void)
{
    start_sample();
    bins = used + GRAIN;
    reports(bins, "the tables' block is damaged");
    bins = quick_block;
    reports(bins, "the tables' block is damaged");
    reserve = hole;
    reports(reserve, "the reserve's block is damaged");
    reserve = used;
    reports(reserve, "the reserve's block is damaged");
}

static void dump_shows_every_block_and_list(void)
{
    start_sample();
    const char *const dump = printed_by(mm_dump);
    const struct {
        const char *before;
        offset_t offset;
        size_t size;
        const char *what;
    } lines[] = {
        {"", used, size_of(used), "allocated"},
        {"", hole, size_of(hole), "free"},
        {"", bins, size_of(bins), "tables"},
        {"", reserve, size_of(reserve), "reserve"},
        {"", run, run_end(run) - run, "run of 24-byte slots"},
        {"", top, free_at(top), "top"},
        {"bin 21: ", hole, 0, NULL},
        {"quick list 24: ", slot, 0, NULL},
        {"quick list 104: ", quick_block, 0, NULL},
        {"pending: ", pending, 0, NULL},
    };
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        char line[100];
        if (lines[i].what != NULL)
            snprintf(line, sizeof line, "%10zu %10zu  %s\n", lines[i].offset, lines[i].size,
                     lines[i].what);
        else
            snprintf(line, sizeof line, "%s%zu\n", lines[i].before, lines[i].offset);
        CHECK(strstr(dump, line) != NULL);
    }
}

/* The checker ignores that word, which is right only if nothing reads it. */
static void the_scratch_word_may_hold_anything(void)
{
    rng_t rng = rng_seeded(1);
    model_start(ROOMY_HEAP);
    for (size_t step = 1; step <= 20000; step++) {
        set_word(NONE, UINT32_MAX);
        model_random_request(&rng, 1000, step % 2000 < 1000 ? 64 : 3000);
        if (step % 1000 != 0)
            continue;
        model_free_all();
        for (size_t cls = 0; cls < class_count; cls++) {
            set_word(NONE, UINT32_MAX);
            sweep_class(cls);
        }
    }
    model_verify();
}

/* Lists the offset of every word of metadata, and returns how many there are. */
static size_t list_metadata(offset_t *words)
{
    size_t count = 0;
    for (offset_t block = FIRST_BLOCK; block < top; block = next_in_heap(block)) {
        if (map_entry(block) != 0 && map_entry(block - PAGE) != 0)
            continue;
        words[count++] = block - WORD;
        if (!(header(block) & FREE))
            continue;
        words[count++] = footer_before(block + size_of(block));
        if (size_of(block) >= MIN_BLOCK) {
            words[count++] = block;
            words[count++] = next_link(block);
        }
    }
    for (offset_t at = bins; at < bins + size_of(bins) - WORD; at += WORD)
        words[count++] = at;
    for (size_t cls = 0; cls <= class_count; cls++)
        for (offset_t block = cls < class_count ? load(field(cls, HEAD)) : pending; block != NONE;
             block = word(block))
            words[count++] = block;
    return count;
}

static void flipped_bits_are_survived_and_mostly_caught(void)
{
    enum { HEAPS = 10, FLIPS = 300 };
    static offset_t words[1 << 14];
    size_t caught = 0;
    for (uint32_t seed = 0; seed < HEAPS; seed++) {
        rng_t rng = rng_seeded(seed);
        model_start(20000U << seed % 5);
        for (size_t step = 0; step < 3000; step++)
            model_random_request(&rng, 200U << seed % 5, 3000);
        const size_t count = list_metadata(words);
        for (size_t flip = 0; flip < FLIPS; flip++) {
            const offset_t at = words[rng_below(&rng, (uint32_t)count)];
            const size_t mask = (size_t)bit(rng_below(&rng, 32));
            set_word(at, word(at) ^ mask);
            printed_by(mm_dump);
            printed_by(call_check);
            caught += !consistent;
            set_word(at, word(at) ^ mask);
        }
        model_verify();
    }
    printf("mm_check caught %zu of %d flipped bits\n", caught, HEAPS * FLIPS);
    CHECK(caught > HEAPS * FLIPS * 85 / 100);
}

void test_checker(void)
{
    RUN(damaged_bounds_are_named);
    RUN(damaged_blocks_are_named);
    RUN(damaged_bins_are_named);
    RUN(damaged_runs_are_named);
    RUN(damaged_quick_lists_are_named);
    RUN(damage_to_our_own_blocks_is_named);
    RUN(dump_shows_every_block_and_list);
    RUN(the_scratch_word_may_hold_anything);
    RUN(flipped_bits_are_survived_and_mostly_caught);
}
