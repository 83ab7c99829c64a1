/* mm_check and mm_dump, on heaps that are damaged on purpose. */
#include "tests/mm/subject.h"

#include "tests/check.h"
#include "tests/mm/suites.h"

/* Places in the sample heap. `run` has `slot` on a quick list, and two slots returned. */
static offset_t used, last_used, gap, second_gap, quick_block, large_block, run, slot, node;
static size_t slot_class;

enum { SLOT_SIZE = 48 };

static void set_size(offset_t block, size_t size)
{
    set_header(block, size | (header(block) & FLAGS));
}

static offset_t filled(size_t size)
{
    void *const ptr = mm_malloc(size);
    CHECK(ptr != NULL);
    return offset_of(memset(ptr, 0x5C, size));
}

static void build_sample(void)
{
    offset_t large[20], slots[100];
    for (size_t i = 0; i < 20; i++)
        large[i] = filled(1100);
    for (size_t i = 0; i < 100; i++)
        slots[i] = filled(SLOT_SIZE);
    quick_block = filled(200);
    do {
        filled(600);
        last_used = filled(2000);
    } while (reserve == NONE || size_of(reserve) < 600);
    used = large[1];
    gap = large[2];
    second_gap = large[4];
    large_block = large[6];
    run = round_down(slots[80], RUN_SIZE);
    node = run + SLOT_SIZE;
    slot = run + 3 * SLOT_SIZE;
    slot_class = class_for(SLOT_SIZE);
    const offset_t flushed[] = {gap, second_gap, node, run};
    for (size_t i = 0; i < sizeof flushed / sizeof *flushed; i++)
        mm_free(address_of(flushed[i]));
    flush(freed_lists);
    mm_free(address_of(large_block));
    mm_free(address_of(quick_block));
    mm_free(address_of(slot));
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
    static FILE *file;
    if (file == NULL)
        file = tmpfile();
    const int real = dup(STDERR_FILENO);
    CHECK(file != NULL && dup2(fileno(file), STDERR_FILENO) >= 0);
    setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
    call();
    CHECK(fflush(stderr) == 0 && dup2(real, STDERR_FILENO) >= 0 && close(real) == 0);
    const off_t length = lseek(fileno(file), 0, SEEK_CUR);
    const size_t kept = min((size_t)length, sizeof text - 1);
    CHECK(lseek(fileno(file), 0, SEEK_SET) == 0 &&
          pread(fileno(file), text, kept, 0) == (ssize_t)kept);
    text[kept] = '\0';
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
    heap += DWORD;
    reports(heap_end, "the heap is not the one");
    wilderness = heap_end + DWORD;
    reports(wilderness, "the wilderness is outside");
}

static void damaged_blocks_are_named(void)
{
    start_sample();
    set_size(used, DWORD);
    reports(used, "block is too small");
    set_size(gap, 0);
    reports(gap, "block is too small");
    set_size(last_used, size_of(last_used) + DWORD);
    reports(last_used, "block extends into the wilderness");
    set_header(used, header(used) | PREV_FREE);
    reports(used, "PREV_FREE does not match");
    set_header(gap + size_of(gap), size_of(gap + size_of(gap)));
    reports(gap + size_of(gap), "PREV_FREE does not match");
    set_word(footer_before(gap + size_of(gap)), DWORD);
    reports(gap, "footer differs");
    set_header(gap, header(gap) | HAS_SMALLER);
    reports(smaller_head(gap), "bin's link does not point at a block");
    make_free(last_used, size_of(last_used));
    reports(last_used, "free block was not coalesced");
    make_free(used, size_of(used));
    set_header(gap, header(gap) | PREV_FREE);
    reports(gap, "free block was not coalesced");
}

static void damaged_bins_are_named(void)
{
    start_sample();
    const size_t bin = bin_of(size_of(gap));
    const offset_t tail = second_gap; /* the last in that bin */
    CHECK(word(bin_head(bin)) == gap && word(next_link(gap)) == tail);

    bin_remove(gap, size_of(gap));
    reports(0, "free block sizes do not add up to binned_bytes");
    list_remove(gap);
    reports(offset_of(tables), "some free blocks cannot be reached");
    bin_mask ^= bit(bin);
    reports(bin_head(bin), "bin does not match its bit in bin_mask");
    bin_mask ^= bit(LISTS - 1);
    reports(bin_head(LISTS - 1), "bin does not match its bit in bin_mask");
    const offset_t strays[] = {UINT32_MAX, used + DWORD, wilderness - DWORD, slot};
    for (size_t i = 0; i < sizeof strays / sizeof *strays; i++) {
        set_word(next_link(tail), strays[i]);
        reports(next_link(tail), "bin's link does not point at a block");
    }
    set_word(next_link(tail), used);
    reports(used, "block in a bin is not marked free");
    set_word(next_link(tail), gap);
    reports(gap, "free block's back link is wrong");
    list_remove(tail);
    list_insert(bin_head(LISTS - 1), tail);
    bin_mask |= bit(LISTS - 1);
    reports(tail, "free block is in the wrong bin");
    trim_back(used - size_of(used), size_of(used) - DWORD);
    set_word(next_link(tail), used - DWORD);
    reports(used - DWORD, "free block is in the wrong bin");
}

static void a_damaged_map_is_named(void)
{
    start_sample();
    const offset_t places[] = {0, round_up(used + 1, RUN_SIZE)};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        *map_address(places[i]) = 1;
        reports(places[i], "run map entry does not match any run");
    }
    split(run, RUN_SIZE - MIN_BLOCK);
    reports(run, "run map entry does not match any run");
    free_block(run);
    reports(run, "run map entry does not match any run");
}

static void claim_a_third_returned_slot(void)
{
    *byte_at(run + RETURNED_COUNT) = 3;
    returned_bytes += SLOT_SIZE;
}

static void damaged_runs_are_named(void)
{
    start_sample();
    CHECK(returned_slot(run, FIRST_RETURNED) == run && returned_slot(run, LAST_RETURNED) == node);
    const offset_t strays[] = {used, node + DWORD, run + round_down(RUN_BYTES, SLOT_SIZE)};
    for (size_t i = 0; i < sizeof strays / sizeof *strays; i++) {
        set_word(next_link(node), strays[i]);
        reports(next_link(node), "link to a run does not point at a slot");
    }
    set_word(node, NONE);
    reports(node, "run's back link is wrong");
    list_remove(node);
    reports(offset_of(tables), "some runs with returned slots are on no list");
    *byte_at(run + FIRST_RETURNED) = 1;
    reports(run, "returned slot is not a slot of this run");
    *byte_at(run + RETURNED_COUNT) = 3;
    reports(0, "returned slots do not add up to returned_bytes");
    claim_a_third_returned_slot();
    set_word(run, run - RUN_SIZE);
    reports(run, "returned slot is not a slot of this run");
    set_word(run, slot);
    reports(run, "returned slots do not match the run's trailer");
    *byte_at(run + LAST_RETURNED) = (uint8_t)((slot - run) / DWORD);
    reports(run, "returned slots do not match the run's trailer");
    claim_a_third_returned_slot();
    reports(run, "returned slots do not match the run's trailer");
}

/* Leaves one group, of all the run's slots but the first two. `slot` is still on its quick list. */
static offset_t break_up_sample(void)
{
    break_up_run(run, slot_class, 0);
    CHECK(mm_check());
    return linked_group(map_address(run), run);
}

static void damaged_groups_are_named(void)
{
    static const char BAD_LINK[] = "group link does not point at a group";
    start_sample();
    const offset_t group = break_up_sample();
    CHECK(strstr(printed_by(mm_dump), "groups of class") != NULL && group == run + 2 * SLOT_SIZE);
    const uint8_t own_link = *map_address(run);
    const uint8_t links[] = {1, RUN_CLASSES, RUN_CLASSES + 1, own_link};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
        *byte_at(group_end(group) + NEXT_GROUP) = links[i];
        reports(run, BAD_LINK);
        break_up_sample();
    }
    const uint8_t classes[] = {0, RUN_CLASSES, (uint8_t)(slot_class * 2 - 1)};
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
        *byte_at(group_end(group) + GROUP_CLASS) = classes[i];
        reports(group, "group has the wrong class");
        break_up_sample();
    }
    set_word(slot, slot + DWORD);
    reports(slot, "quick list link is not a slot of its class");
    const offset_t long_block = round_down(used, RUN_SIZE);
    *map_address(used) = (uint8_t)(RUN_CLASSES + (used - long_block) / DWORD);
    reports(long_block, BAD_LINK);
}

static void damaged_quick_lists_are_named(void)
{
    start_sample();
    set_word(quick_block, used + DWORD);
    reports(quick_block, "quick list link does not point at a block");
    set_word(large_block, UINT32_MAX);
    reports(large_block, "quick list link does not point at a block");
    set_word(slot, slot + DWORD);
    reports(slot, "quick list link is not a slot of its class");
    set_word(quick_block, slot);
    reports(quick_block, "quick list link is not a slot of its class");
    const offset_t cleared[] = {slot, quick_block, large_block};
    for (size_t i = 0; i < sizeof cleared / sizeof *cleared; i++) {
        set_word(cleared[i], 0);
        reports(cleared[i], "quick list link does not point at a block");
    }
    store(quick_head(0), slot);
    reports(offset_of(quick_head(0)), "quick list link is not a slot of its class");
    set_word(quick_block, used);
    reports(used, "block is on the wrong quick list");
    const offset_t others[] = {gap, offset_of(tables), reserve};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        set_word(large_block, others[i]);
        reports(others[i], "quick list has a free or internal block");
    }
    const offset_t freed[] = {slot, quick_block, large_block};
    for (size_t i = 0; i < sizeof freed / sizeof *freed; i++) {
        mm_free(address_of(freed[i]));
        reports(freed[i], "quick list has a cycle");
    }
}

static void damage_to_our_own_blocks_is_named(void)
{
    start_sample();
    const offset_t own = offset_of(tables);
    split(own, MIN_BLOCK);
    set_header(own + MIN_BLOCK, size_of(own + MIN_BLOCK));
    reports(own, "the tables' block is damaged");
    offset_t before = used;
    while (before + size_of(before) != own)
        before += size_of(before);
    set_size(before, size_of(before) + size_of(own));
    reports(own, "the tables' block is damaged");
    const offset_t strays[] = {gap, used + DWORD};
    for (size_t i = 0; i < sizeof strays / sizeof *strays; i++) {
        release_reserve();
        reserve = strays[i];
        reports(reserve, "the reserve's block is damaged");
    }
}

static void dump_shows_every_block_and_list(void)
{
    start_sample();
    const char *const dump = printed_by(mm_dump);
    char line[100];
    const struct {
        offset_t offset;
        const char *what;
    } blocks[] = {{used, "allocated"},  {gap, "free"}, {offset_of(tables), "tables"},
                  {reserve, "reserve"}, {run, "run"},  {wilderness, "wilderness"}};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        const offset_t at = blocks[i].offset;
        snprintf(line, sizeof line, "%10zu %10zu  %s\n", at,
                 at == wilderness ? free_at(at) : size_of(at), blocks[i].what);
        CHECK(strstr(dump, line) != NULL);
    }
    const struct {
        const char *kind;
        size_t list;
        offset_t offset;
    } entries[] = {{"bin", bin_of(size_of(gap)), gap},
                   {"quick list", slot_class, slot},
                   {"quick list", last_list, large_block},
                   {"runs of class", slot_class, run}};
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        snprintf(line, sizeof line, "%s %zu: %zu\n", entries[i].kind, entries[i].list,
                 entries[i].offset);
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
        if (step % 1000 == 0)
            model_free_all();
    }
    model_verify();
}

/* Lists the offset of every word of metadata, and returns how many there are. */
static size_t list_metadata(offset_t *words)
{
    size_t count = 0;
    for (offset_t block = FIRST_BLOCK; block < wilderness; block += size_of(block)) {
        words[count++] = block - WORD;
        if (is_run_class(map_entry(block)) && *byte_at(block + RETURNED_COUNT) != 0)
            words[count++] = block + RUN_BYTES;
        if (!(header(block) & FREE))
            continue;
        words[count++] = footer_before(block + size_of(block));
        if (size_of(block) >= MIN_BLOCK) {
            words[count++] = block;
            words[count++] = next_link(block);
        }
    }
    for (size_t at = 0; at < RUN_MAP + map_length; at += WORD)
        words[count++] = offset_of(tables) + at;
    for (size_t list = 0; list <= last_list; list++)
        for (offset_t block = load(quick_head(list)); block != LIST_END; block = word(block))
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
            const uint32_t which = rng_below(&rng, 32);
            uint8_t *const byte = (uint8_t *)address_of(at) + which / 8;
            *byte ^= (uint8_t)bit(which % 8);
            printed_by(mm_dump);
            printed_by(call_check);
            caught += !consistent;
            *byte ^= (uint8_t)bit(which % 8);
        }
        model_verify();
    }
    CHECK(caught > HEAPS * FLIPS * 85 / 100);
}

void test_checker(void)
{
    RUN(damaged_bounds_are_named);
    RUN(damaged_blocks_are_named);
    RUN(damaged_bins_are_named);
    RUN(a_damaged_map_is_named);
    RUN(damaged_runs_are_named);
    RUN(damaged_groups_are_named);
    RUN(damaged_quick_lists_are_named);
    RUN(damage_to_our_own_blocks_is_named);
    RUN(dump_shows_every_block_and_list);
    RUN(the_scratch_word_may_hold_anything);
    RUN(flipped_bits_are_survived_and_mostly_caught);
}
