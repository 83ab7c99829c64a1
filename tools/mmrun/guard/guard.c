/* Checks each call, and serves it from the pool. blocks.h shows what it adds to each block. */
#include "guard.h"

#include <errno.h>
#include <sys/param.h>

#include "blocks.h"
#include "exit.h"
#include "misuse.h"
#include "record.h"
#include "tools/mmrun/preload/allocator.h"
#include "tools/mmrun/preload/lock.h"
#include "tools/mmrun/preload/pool.h"
#include "tools/mmrun/preload/start.h"
#include "tools/mmrun/settings.h"

static bool stood_down;
static size_t used_bytes; /* of the heap's live blocks, with their leads and markers */

void serve_start(void)
{
    record_start();
    exit_start();
}

/* ---- The heap, for pool.c. The guard does its own aligning. ---- */

void *heap_allocate(size_t size, size_t alignment)
{
    (void)alignment;
    return allocator_malloc(size);
}

void *heap_resize(void *ptr, size_t size)
{
    return allocator_realloc(ptr, size);
}

void heap_free(void *ptr)
{
    allocator_free(ptr);
}

size_t heap_used_bytes(void)
{
    return used_bytes;
}

/* The allocator under test gets only the requests that the program makes. */
void *heap_allocate_without_growth(size_t size, size_t alignment)
{
    (void)size, (void)alignment;
    return NULL;
}

bool heap_will_grow(size_t size)
{
    return blocks_cover_heap(size);
}

/* ---- Blocks ---- */

/* An over-aligned block owns the table entry before its own too, to keep its long lead in. */
static inline size_t shortest_lead(size_t alignment)
{
    return alignment > ABI_ALIGNMENT ? BYTES_PER_ENTRY : MARKER_SIZE;
}

static inline size_t longest_lead(size_t alignment)
{
    return shortest_lead(alignment) + alignment - LAB_ALIGNMENT;
}

/* What to ask the pool for. Size 0 takes a byte, so that blocks stay a table entry apart. A sum
 * that overflows becomes a size that is refused. */
static inline size_t with_markers(size_t longest, size_t size)
{
    const size_t added = longest + MARKER_SIZE;
    return size > SIZE_MAX - added ? SIZE_MAX : added + MAX(size, 1);
}

/* The lead that aligns the program's bytes in what the pool returned. */
static inline size_t lead_in(const char *raw, size_t alignment)
{
    const size_t shortest = shortest_lead(alignment);
    return shortest + (-((uintptr_t)raw + shortest) & (alignment - 1));
}

static inline size_t heap_share(const Block *block)
{
    return arena_has(block->bytes) ? block->lead + block->size + MARKER_SIZE : 0;
}

/* Writes a block's markers and enters it in the table. */
static inline Block mark(char *raw, size_t lead, size_t size, uint32_t site)
{
    const Block block = {raw + lead, size, lead, site, LIVE};
    memcpy(raw + lead - MARKER_SIZE, MARKER, MARKER_SIZE);
    memcpy(raw + lead + size, MARKER, MARKER_SIZE);
    blocks_put(&block);
    used_bytes += heap_share(&block);
    return block;
}

static inline Block checked_block(const void *ptr, Call call)
{
    const Block block = blocks_find(ptr);
    if (block.state != LIVE)
        misuse_pointer(ptr, call);
    if (!is_intact(&block))
        misuse_marker(ptr, call);
    return block;
}

static inline uint32_t site_of(void *caller)
{
    return settings.leaks ? site_of_stack(caller) : site_of_caller(caller);
}

/* Whether the table has room for a block that is, or is not, going to be large. */
static inline bool can_enter(bool may_be_large)
{
    if (!may_be_large || blocks_expect_large())
        return true;
    errno = ENOMEM;
    return false;
}

/* ---- The calls ---- */

static inline void *allocate(size_t size, size_t alignment, bool zeroed, void *caller)
{
    if (!library_started)
        start_library();
    alignment = MAX(alignment, ABI_ALIGNMENT);
    const size_t total = with_markers(longest_lead(alignment), size);
    const uint32_t site = site_of(caller);

    const Hold hold = lock();
    char *raw = NULL;
    if (total < LARGE_SIZE && !zeroed)
        raw = allocator_malloc(total);
    else if (can_enter(total >= LARGE_SIZE))
        raw = pool_allocate(total, 0, zeroed);
    char *const bytes = raw != NULL ? mark(raw, lead_in(raw, alignment), size, site).bytes : NULL;
    if (recording && bytes != NULL)
        record_allocate(bytes, size);
    unlock(hold);
    return bytes;
}

HOT void *serve_allocate(size_t size, size_t alignment, void *caller)
{
    return allocate(size, alignment, false, caller);
}

void *serve_zeroed(size_t size, void *caller)
{
    return allocate(size, 0, true, caller);
}

/* The pool keeps the bytes at their old lead, which may no longer be an aligned place. */
static void *resize(Block old, size_t size, uint32_t site)
{
    const size_t total = with_markers(MAX(old.lead, longest_lead(ABI_ALIGNMENT)), size);
    if (!can_enter(total >= LARGE_SIZE || !arena_has(old.bytes)))
        return NULL;
    blocks_set_live(old.bytes, false);
    char *const raw = pool_resize(old.bytes - old.lead, old.lead + old.size, total);
    if (raw == NULL) {
        blocks_set_live(old.bytes, true);
        return NULL;
    }
    used_bytes -= heap_share(&old);
    const size_t lead = lead_in(raw, ABI_ALIGNMENT);
    if (lead != old.lead)
        memmove(raw + lead, raw + old.lead, MIN(size, old.size));
    char *const bytes = mark(raw, lead, size, site).bytes;
    if (recording)
        record_reallocate(old.bytes, bytes, size);
    return bytes;
}

void *serve_reallocate(void *ptr, size_t size, Call call)
{
    if (ptr == NULL)
        return serve_allocate(size, 0, call.caller);
    if (size == 0) {
        serve_free(ptr, call);
        return NULL;
    }
    const uint32_t site = site_of(call.caller);
    const Hold hold = lock();
    void *const bytes = resize(checked_block(ptr, call), size, site);
    unlock(hold);
    return bytes;
}

/* Frees `ptr`, whose size must be `*size` if that is given. */
static inline void release(char *ptr, const size_t *size, Call call)
{
    if (ptr == NULL)
        return;
    const Hold hold = lock();
    if (!stood_down) {
        const Block block = checked_block(ptr, call);
        if (size != NULL && *size != block.size)
            misuse_size(ptr, *size, call);
        if (recording)
            record_free(ptr);
        used_bytes -= heap_share(&block);
        blocks_set_live(ptr, false);
        pool_free(ptr - block.lead);
    } else if (blocks_find(ptr).state == LIVE) {
        blocks_set_live(ptr, false);
    }
    unlock(hold);
}

HOT void serve_free(void *ptr, Call call)
{
    release(ptr, NULL, call);
}

HOT void serve_free_sized(void *ptr, size_t size, Call call)
{
    release(ptr, &size, call);
}

/* The size asked for: the next byte is a marker's. */
size_t serve_size(const void *ptr, Call call)
{
    const Hold hold = lock();
    const size_t size = ptr != NULL ? checked_block(ptr, call).size : 0;
    unlock(hold);
    return size;
}

void guard_check_all(void)
{
    Block block;
    for (size_t cursor = 0; blocks_next_live(&cursor, &block);)
        if (!is_intact(&block))
            misuse_marker(block.bytes, (Call){"exit", NULL});
}

void guard_stand_down(void)
{
    stood_down = true;
}
