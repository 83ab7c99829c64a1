/* Every probe of reuse keeps allocating until the heap has grown by twice the free space under
 * test. So an allocator that delays splitting or coalescing still passes, if it does so before it
 * wastes memory. */
#include "probe.h"

#include <stdlib.h>
#include <string.h>

#include "driver/os/util.h"
#include "driver/replay/redzone.h"
#include "driver/replay/sandbox.h"
#include "memlib.h"

enum {
    PROBE_HEAP = 64 << 20,
    ROW = 6, /* equal blocks in a row; the smallest distance between them is the block size */
    ROW_BYTES = 6 << 20, /* the most bytes that one row may request */
    LARGE = 100 * 1000,  /* more than an allocator extends its heap by for a small request */
    /* Holes for testing splitting; each is a quarter of the previous size. */
    LARGEST_HOLE = 65536,
    SMALLEST_HOLE = 256,
    PARTS = 8, /* a small request is 1/PARTS of its hole */
    /* Holes for testing coalescing; each is two adjacent blocks, and a live block separates the
     * holes. */
    HOLES = 32,
    HALF = 1000,  /* the request for each of those two blocks */
    WHOLE = 1900, /* fits in the two together, but not in one, even after rounding up */
    /* A probe gives up if the heap has not grown enough after this many requests. */
    MAX_TRIES = 2000,
};

typedef enum { BY_MALLOC, BY_SHRINKING, BY_GROWING } filling_t;
typedef enum { ONE_BLOCK, LOWER_FIRST, UPPER_FIRST } freeing_t;

static behavior_t *behavior;  /* shared with the child */
static const allocator_t *mm; /* in the child */
static result_t *progress;
static size_t alignment;

static void start_new_heap(void)
{
    progress->at.replay++; /* restarts the timeout for each probe */
    mem_reset_brk();
    if (!mm->init())
        exit(EXIT_FAULT);
}

static void *allocate(size_t size)
{
    void *const payload = mm->allocate(size);
    if (payload == NULL)
        exit(EXIT_FAULT);
    return payload;
}

static size_t distance(const void *from, const void *to)
{
    return (uintptr_t)to - (uintptr_t)from;
}

static int by_address(const void *a, const void *b)
{
    return order_of((uintptr_t) * (void *const *)a, (uintptr_t) * (void *const *)b);
}

/* Allocates equal blocks in a new heap and sorts them by address. Returns the smallest distance
 * between two of them. */
static size_t allocate_row(void **row, size_t count, size_t size)
{
    start_new_heap();
    for (size_t i = 0; i < count; i++)
        row[i] = allocate(size);
    qsort(row, count, sizeof *row, by_address);
    behavior->lowest = smaller_of(behavior->lowest, distance(mem_heap_lo(), row[0]));
    size_t least = SIZE_MAX;
    for (size_t i = 1; i < count; i++)
        least = smaller_of(least, distance(row[i - 1], row[i]));
    return least;
}

static size_t aligned(size_t size)
{
    return (size + alignment - 1) / alignment * alignment;
}

static size_t measure(size_t size)
{
    void *row[ROW];
    return larger_of(allocate_row(row, smaller_of(ROW, ROW_BYTES / size), size), aligned(size));
}

/* Allocates until the heap has grown by twice the holes' total size, and counts the blocks that are
 * placed in the holes. Returns SIZE_MAX if the heap does not grow that much. */
static size_t count_reuse(void *const *holes, size_t count, size_t hole_size, size_t request)
{
    const size_t enough = mem_heapsize() + 2 * count * hole_size;
    size_t reused = 0;
    for (size_t made = 0; made < MAX_TRIES; made++) {
        const void *const payload = allocate(request);
        for (size_t i = 0; i < count; i++)
            reused += distance(holes[i], payload) < hole_size;
        if (mem_heapsize() >= enough && made * request >= 2 * count * hole_size)
            return reused;
    }
    return SIZE_MAX;
}

/* Uses a small part of a `size`-byte region in the way that `filling` says, and returns how many
 * small requests are placed in the region. For BY_MALLOC, the count includes the first request.
 * Returns SIZE_MAX if the test has no clear result. */
static size_t reuse_after(size_t size, filling_t filling)
{
    void *row[3];
    const size_t part = size / PARTS;
    allocate_row(row, 3, size);
    if (filling != BY_SHRINKING)
        mm->release(row[1]);
    if (filling == BY_SHRINKING && mm->resize(row[1], part) != row[1])
        return SIZE_MAX;
    if (filling == BY_GROWING && mm->resize(row[0], size + part) != row[0])
        return SIZE_MAX;
    return count_reuse(&row[1], 1, size, part);
}

/* Makes holes in the way that `freeing` says. Returns the percentage of them that are reused by
 * requests for almost the size of a hole. */
static size_t reuse_of(freeing_t freeing)
{
    void *row[3 * HOLES + 1];
    void *holes[HOLES];
    size_t count = 0;
    const size_t spacing = allocate_row(row, 3 * HOLES + 1, freeing == ONE_BLOCK ? 2 * HALF : HALF);
    for (size_t i = 1; i < 3 * HOLES; i += 3) {
        if (distance(row[i], row[i + 1]) > spacing + spacing / PARTS)
            continue; /* they are not neighbours */
        holes[count++] = row[i];
        mm->release(row[i + (freeing == UPPER_FIRST)]);
        if (freeing != ONE_BLOCK)
            mm->release(row[i + (freeing == LOWER_FIRST)]);
    }
    const size_t reused = count != 0 ? count_reuse(holes, count, 2 * HALF, WHOLE) : SIZE_MAX;
    return reused != SIZE_MAX ? 100 * reused / count : 100;
}

/* Whether a freed block is reused for a request of the same size. Also true if the test has no
 * clear result. */
static bool reuses(size_t size)
{
    void *row[3];
    allocate_row(row, 3, size);
    mm->release(row[1]);
    return count_reuse(&row[1], 1, size, size) != 0;
}

/* The threshold of 25% is low because a buddy system can coalesce only every other pair. An
 * allocator that does not even reuse single blocks has a different flaw, so it is not tested. */
static void probe_coalescing(void)
{
    if (reuse_of(ONE_BLOCK) >= 75)
        behavior->coalesces =
            (coalescing_t){reuse_of(LOWER_FIRST) >= 25, reuse_of(UPPER_FIRST) >= 25};
}

static void probe_splitting(void)
{
    if (reuse_after(LARGEST_HOLE, BY_MALLOC) == 1)
        behavior->unsplit = SIZE_MAX;
    for (size_t size = LARGEST_HOLE / 4; behavior->unsplit == 0 && size >= SMALLEST_HOLE; size /= 4)
        if (size >= 4 * measure(size / PARTS) && reuse_after(size, BY_MALLOC) == 1)
            behavior->unsplit = 4 * size; /* the next larger hole was split */
}

static void probe_sizes(void)
{
    const size_t large_extra = measure(LARGE) - LARGE;
    for (size_t i = 0; i < behavior->size_count; i++) {
        footprint_t *const size = &behavior->sizes[i];
        const size_t plain = aligned(size->request) + large_extra;
        size_t block = size->request <= ROW_BYTES / 2 ? measure(size->request) : plain;
        /* Without splitting, a row only shows the heap's growth step. */
        if (behavior->unsplit == SIZE_MAX)
            block = smaller_of(block, plain);
        size->block = (uint32_t)block;
    }
}

/* Whether realloc copies the heap's only block to a higher address to make it larger. */
static bool moves_last_block(void)
{
    start_new_heap();
    void *const old = allocate(LARGE);
    const size_t heap = mem_heapsize();
    const uintptr_t old_end = (uintptr_t)old + LARGE;
    return (uintptr_t)mm->resize(old, 2 * (size_t)LARGE) >= old_end && mem_heapsize() > heap;
}

static void probe_resizing(void)
{
    if (reuse_after(LARGEST_HOLE / 4, BY_MALLOC) != 0) {
        behavior->shrink_no_split = reuse_after(LARGEST_HOLE / 4, BY_SHRINKING) == 0;
        behavior->growth_no_split = reuse_after(LARGEST_HOLE / 4, BY_GROWING) == 0;
    }
    behavior->moves_last = moves_last_block();
}

static void run_probes(const trace_t *trace, const plan_t *plan, result_t *result)
{
    (void)trace;
    mm = &plan->allocators.all[MM];
    progress = result;
    sandbox_open_heap(plan, result);
    redzone_reset(REDZONE_UNOBSERVED);
    result->at.activity = IN_REQUEST;
    probe_splitting();
    probe_sizes();
    probe_coalescing();
    behavior->never_reuses = !reuses(SMALLEST_HOLE) && !reuses(LARGEST_HOLE);
    if (mm->resize != NULL)
        probe_resizing();
}

static int by_request(const void *a, const void *b)
{
    return order_of(((const footprint_t *)a)->request, ((const footprint_t *)b)->request);
}

/* The behaviour that is assumed until a probe shows otherwise. */
static behavior_t *default_behavior(const trace_t *trace)
{
    behavior_t *const defaults =
        must_calloc(1, sizeof *defaults + (trace->op_count + 1) * sizeof(footprint_t));
    defaults->lowest = SIZE_MAX;
    defaults->coalesces = (coalescing_t){true, true};
    for (size_t i = 0; i <= trace->op_count; i++) {
        const bool sized = i < trace->op_count && trace->ops[i].kind != OP_WRITE;
        const size_t request = larger_of(sized ? trace->ops[i].size : 0, 1);
        defaults->sizes[i] = (footprint_t){(uint32_t)request, (uint32_t)aligned(request)};
    }
    qsort(defaults->sizes, trace->op_count + 1, sizeof(footprint_t), by_request);
    defaults->size_count = 1;
    for (size_t i = 1; i <= trace->op_count; i++)
        if (defaults->sizes[i].request != defaults->sizes[defaults->size_count - 1].request)
            defaults->sizes[defaults->size_count++] = defaults->sizes[i];
    return defaults;
}

behavior_t *probe_behavior(const trace_t *trace, const plan_t *plan)
{
    alignment = plan->alignment;
    behavior_t *const known = default_behavior(trace);
    const size_t bytes = sizeof *known + known->size_count * sizeof(footprint_t);
    behavior = memcpy(sandbox_share(bytes), known, bytes);
    sandbox_run(run_probes, trace, plan, PROBE_HEAP);
    memcpy(known, behavior, bytes);
    sandbox_unshare(behavior, bytes);
    return known;
}

size_t probe_footprint(const behavior_t *known, uint32_t request)
{
    const footprint_t wanted = {.request = request != 0 ? request : 1};
    const footprint_t *const found =
        bsearch(&wanted, known->sizes, known->size_count, sizeof wanted, by_request);
    return found->block;
}
