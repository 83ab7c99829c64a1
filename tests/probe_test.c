/* Each probe finds its flaw in an allocator that has it, and not in any other. */
#include <string.h>

#include "driver/allocator/compat/mdriver_exports.h"
#include "driver/analyze/probe.h"
#include "memlib.h"
#include "tests/driver/expect.h"

/* First fit, with its blocks listed outside the heap. A block is its request rounded up to 8, and
 * 16 more; 40 bytes lie before the first. */
static struct {
    size_t unsplit; /* free blocks up to this size are not split */
    bool skips_before, skips_after, shrink_no_split, growth_no_split, never_reuses, always_moves;
    size_t largest; /* the largest request that succeeds, or 0 for no limit */
} flaws;

static struct block {
    char *start;
    size_t size;
    bool is_free;
} blocks[4096];
static size_t count;

static size_t size_for(size_t request)
{
    return 16 + (request + 7) / 8 * 8;
}

static struct block *block_of(const void *payload)
{
    struct block *block = blocks;
    while (block->start != payload)
        block++;
    return block;
}

static void split(struct block *block, size_t size)
{
    if (block->size == size)
        return;
    memmove(block + 1, block, (size_t)(blocks + count++ - block) * sizeof *block);
    block[1] = (struct block){block->start + size, block->size - size, true};
    block->size = size;
}

static void join_next(struct block *block)
{
    block->size += block[1].size;
    memmove(block + 1, block + 2, (size_t)(blocks + --count - block) * sizeof *block);
}

static bool init(void)
{
    memset(blocks, 0, sizeof blocks);
    count = 0;
    return (intptr_t)mem_sbrk(40) != -1;
}

static void *allocate(size_t request)
{
    const size_t size = size_for(request);
    if (flaws.largest != 0 && request > flaws.largest)
        return NULL;
    for (struct block *block = blocks; block < blocks + count && !flaws.never_reuses; block++)
        if (block->is_free && block->size >= size) {
            if (block->size > flaws.unsplit)
                split(block, size);
            block->is_free = false;
            return block->start;
        }
    blocks[count] = (struct block){mem_sbrk((int)size), size, false};
    return blocks[count++].start;
}

static void release(void *payload)
{
    struct block *const block = block_of(payload);
    block->is_free = true;
    if (!flaws.skips_after && block[1].is_free)
        join_next(block);
    if (!flaws.skips_before && block != blocks && block[-1].is_free)
        join_next(block - 1);
}

/* The probes grow a block only if it is the last, or the next is free. */
static void *resize(void *payload, size_t request)
{
    struct block *const block = block_of(payload);
    const bool grows = size_for(request) > block->size;
    if (flaws.always_moves)
        return allocate(request);
    if (grows && block == &blocks[count - 1]) {
        mem_sbrk((int)(size_for(request) - block->size));
        block->size = size_for(request);
    } else if (grows) {
        join_next(block);
    }
    if (!(grows ? flaws.growth_no_split : flaws.shrink_no_split))
        split(block, size_for(request));
    return payload;
}

const struct mdriver_exports mdriver_exports = {init, allocate, release, resize, .check = NULL};

static const behavior_t *probe(void)
{
    static behavior_t *found;
    free(found);
    found = probe_behavior(trace_of("a 0 100\na 1 0\nw 0 50\na 2 100\na 3 4000001\na 4 3000000\n"),
                           &(plan_t){.folder = ".", .alignment = 8, .timeout = 100});
    return found;
}

static bool finds(bool before, bool after, size_t unsplit, bool shrink_no_split,
                  bool growth_no_split)
{
    const behavior_t *const b = probe();
    return b->coalesces.before == before && b->coalesces.after == after && b->unsplit == unsplit &&
           b->shrink_no_split == shrink_no_split && b->growth_no_split == growth_no_split;
}

static void each_size_of_request_gets_its_block(void)
{
    const behavior_t *const b = probe();
    CHECK(b->size_count == 4 && b->lowest == 40);
    CHECK(probe_footprint(b, 0) == 24 && probe_footprint(b, 1) == 24);
    CHECK(probe_footprint(b, 100) == 120 && probe_footprint(b, 3000000) == 3000016);
    CHECK(probe_footprint(b, 4000001) == 4000024);
}

static void a_good_allocator_has_no_flaw(void)
{
    CHECK(finds(true, true, 0, false, false));
    flaws.always_moves = true;
    CHECK(finds(true, true, 0, false, false));
}

static void each_side_of_coalescing_is_probed_separately(void)
{
    flaws.skips_before = true;
    CHECK(finds(false, true, 0, false, false));
    flaws.skips_after = true;
    CHECK(finds(false, false, 0, false, false));
    flaws.skips_before = false;
    CHECK(finds(true, false, 0, false, false));
}

static void each_kind_of_realloc_is_probed_separately(void)
{
    flaws.shrink_no_split = true;
    CHECK(finds(true, true, 0, true, false));
    flaws.shrink_no_split = false;
    flaws.growth_no_split = true;
    CHECK(finds(true, true, 0, false, true));
}

static void splitting_is_known_from_the_smallest_hole_that_was_split(void)
{
    static const size_t CASES[][2] = {
        {SIZE_MAX, SIZE_MAX}, {20000, 65536}, {5000, 16384}, {300, 1024}, {200, 0}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        flaws.unsplit = CASES[i][0];
        CHECK(finds(true, true, CASES[i][1], false, false));
    }
}

static void an_allocator_that_reuses_nothing_gets_no_other_flaw(void)
{
    CHECK(!probe()->never_reuses);
    flaws.never_reuses = true;
    CHECK(finds(true, true, 0, false, false) && probe()->never_reuses);
}

static void a_copy_of_the_last_block_is_seen(void)
{
    CHECK(!probe()->moves_last);
    flaws.always_moves = true;
    CHECK(probe()->moves_last);
}

static void after_a_failed_probe_a_block_is_its_aligned_request(void)
{
    flaws.largest = 1000;
    flaws.skips_before = true;
    CHECK(finds(true, true, 0, false, false));
    CHECK(probe_footprint(probe(), 100) == 104 && probe_footprint(probe(), 0) == 8);
}

int main(void)
{
    RUN(each_size_of_request_gets_its_block);
    RUN(a_good_allocator_has_no_flaw);
    RUN(each_side_of_coalescing_is_probed_separately);
    RUN(each_kind_of_realloc_is_probed_separately);
    RUN(splitting_is_known_from_the_smallest_hole_that_was_split);
    RUN(an_allocator_that_reuses_nothing_gets_no_other_flaw);
    RUN(a_copy_of_the_last_block_is_seen);
    RUN(after_a_failed_probe_a_block_is_its_aligned_request);
}
