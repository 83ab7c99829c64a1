#include "tests/mm/model.h"

#include <errno.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"
#include "tests/check.h"
#include "tests/mm/inspect.h"

enum { NOISE_STARTS = 4093, DIRTY_MARGIN = 1 << 16 };

/* A block is filled to its usable size with random bytes, whose source is its shadow copy. */
typedef struct {
    unsigned char *payload;
    const unsigned char *shadow;
    size_t size;
} block_t;

static unsigned char noise[2 * MODEL_MAX_SIZE];
static size_t fills;
static block_t blocks[MODEL_IDS];
static uint32_t ids_used;
static char *memory;
static size_t dirty_bytes; /* at the start of the heap */
static size_t sbrk_successes, sbrk_failures;
static size_t heap_limit;
static bool may_refuse; /* whether the test made an sbrk fail during this request */
uint64_t words_touched;

/* Fills a new heap with garbage, up to `end` and a margin beyond. Most tests use only a small part
 * of the heap, so filling all of it in advance would take most of their time. */
static void make_dirty(size_t end)
{
    if (end + DIRTY_MARGIN / 2 <= dirty_bytes || dirty_bytes == heap_limit)
        return;
    const size_t from = mem_heapsize() > dirty_bytes ? mem_heapsize() : dirty_bytes;
    dirty_bytes = end + DIRTY_MARGIN < heap_limit ? end + DIRTY_MARGIN : heap_limit;
    memset(memory + 8 + from, 0xDB, dirty_bytes - from);
}

void *faulty_sbrk(int incr)
{
    CHECK(incr > 0);
    if (sbrk_successes > 0) {
        sbrk_successes--;
    } else if (sbrk_failures > 0) {
        sbrk_failures--;
        may_refuse = true;
        return mem_sbrk(-1);
    }
    may_refuse |= heap_limit != ROOMY_HEAP && (size_t)incr > heap_limit - mem_heapsize();
    make_dirty(mem_heapsize() + (size_t)incr);
    return mem_sbrk(incr);
}

void fail_sbrk(size_t skip, size_t count)
{
    sbrk_successes = skip;
    sbrk_failures = count;
}

bool sbrk_has_failed(void)
{
    return sbrk_failures == 0;
}

void model_restart(void)
{
    memset(blocks, 0, ids_used * sizeof *blocks);
    ids_used = 0;
    fail_sbrk(0, 0);
    mem_reset_brk();
    CHECK(mm_init() == 0);
}

void model_init(void)
{
    static bool done;
    rng_t rng = rng_seeded(1);
    for (size_t i = 0; i < sizeof noise && !done; i++)
        noise[i] = (unsigned char)rng_below(&rng, 256);
    done = true;
}

void model_start(size_t limit)
{
    model_init();
    /* The allocation ends where the heap must, so that a sanitizer sees any step past it. */
    free(memory);
    CHECK(posix_memalign((void **)&memory, 16, limit + 8) == 0);
    memset(memory, 0xDB, 8);
    mem_init_at(memory + 8, limit);
    heap_limit = limit;
    dirty_bytes = 0;
    model_restart();
}

static void check_contents(const block_t *block, size_t size)
{
    CHECK(size == 0 || memcmp(block->payload, block->shadow, size) == 0);
}

bool model_try(uint32_t id, size_t size)
{
    CHECK(id < MODEL_IDS);
    ids_used = id < ids_used ? ids_used : id + 1;
    block_t *const block = &blocks[id];
    check_contents(block, block->size);
    if (size == 0) {
        mm_free(block->payload);
        *block = (block_t){NULL, NULL, 0};
        return true;
    }

    errno = 0;
    may_refuse = size > ROOMY_HEAP;
    unsigned char *const payload =
        block->payload == NULL ? mm_malloc(size) : mm_realloc(block->payload, size);
    if (payload == NULL) {
        CHECK(may_refuse && errno == ENOMEM);
        check_contents(block, block->size);
        return false;
    }
    const size_t usable = mm_usable_size(payload);
    CHECK((uintptr_t)payload % MM_ALIGNMENT == 0 && usable >= size &&
          usable <= sizeof noise - NOISE_STARTS);
    CHECK((void *)payload >= mem_heap_lo() && (void *)(payload + usable - 1) <= mem_heap_hi());
    block->payload = payload;
    check_contents(block, size < block->size ? size : block->size);

    *block = (block_t){payload, noise + ++fills % NOISE_STARTS, usable};
    memcpy(payload, block->shadow, usable);
    return true;
}

void model_resize(uint32_t id, size_t size)
{
    CHECK(model_try(id, size));
}

void model_request(uint32_t id, uint64_t old_size, uint64_t size)
{
    (void)old_size;
    if (!model_try(id, (size_t)size))
        model_verify();
}

void model_random_request(rng_t *rng, uint32_t ids, uint32_t largest)
{
    const uint32_t id = rng_below(rng, ids);
    const size_t size = blocks[id].size;
    const uint32_t choice = rng_below(rng, 10);
    if (size != 0 && choice < 6)
        model_request(id, size, 0);
    else if (size != 0 && choice < 8 && size < largest)
        model_request(id, size, size + rng_skewed(rng, 1, 64));
    else if (choice < 5) /* a few sizes in demand, as in real programs */
        model_request(id, size, 8 * (uint64_t)rng_skewed(rng, 1, 6));
    else
        model_request(id, size, rng_skewed(rng, 1, largest));
}

void *model_block(uint32_t id)
{
    return blocks[id].payload;
}

void model_verify(void)
{
    CHECK(mm_check());
    for (uint32_t id = 0; id < ids_used; id++)
        check_contents(&blocks[id], blocks[id].size);
}

struct snapshot {
    globals_t globals;
    size_t skipped, heap_size;
    uint32_t ids_used;
    block_t blocks[]; /* followed by the heap's bytes */
};

snapshot_t *model_save(size_t skipped)
{
    const size_t bytes = mem_heapsize() - skipped;
    snapshot_t *const saved = malloc(sizeof *saved + ids_used * sizeof *blocks + bytes);
    CHECK(saved != NULL);
    *saved = (snapshot_t){copy_globals(), skipped, mem_heapsize(), ids_used};
    memcpy(saved->blocks, blocks, ids_used * sizeof *blocks);
    memcpy(saved->blocks + ids_used, (char *)mem_heap_lo() + skipped, bytes);
    return saved;
}

void model_restore(const snapshot_t *saved)
{
    memset(blocks, 0, ids_used * sizeof *blocks);
    ids_used = saved->ids_used;
    memcpy(blocks, saved->blocks, ids_used * sizeof *blocks);
    mem_reset_brk();
    char *const start = mem_sbrk((int)saved->heap_size);
    memcpy(start + saved->skipped, saved->blocks + ids_used, saved->heap_size - saved->skipped);
    set_globals(&saved->globals);
}

void model_free_all(void)
{
    for (uint32_t id = 0; id < ids_used; id++)
        model_resize(id, 0);
}
