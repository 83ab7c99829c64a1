/* Checks each call, and gets the memory from the pool. blocks.h shows what the guard adds to each
 * block. */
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

static bool checks_stopped;
static size_t used_bytes; /* in the heap's live blocks, including prefixes and redzones */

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

/* Unsupported, so that the allocator under test gets only the requests that the program makes. */
void *heap_allocate_without_growth(size_t size, size_t alignment)
{
    (void)size, (void)alignment;
    return NULL;
}

bool heap_prepare_growth(size_t size)
{
    return blocks_reserve_heap(size);
}

/* ---- Blocks ---- */

/* A block with more than the ABI's alignment also uses the previous table entry, which stores the
 * length of its prefix. */
static inline size_t shortest_prefix(size_t alignment)
{
    return alignment > ABI_ALIGNMENT ? BYTES_PER_ENTRY : REDZONE_SIZE;
}

static inline size_t longest_prefix(size_t alignment)
{
    return shortest_prefix(alignment) + alignment - LAB_ALIGNMENT;
}

/* The size to request from the pool. Size 0 gets one byte, so that no two blocks share a table
 * entry. On overflow it returns SIZE_MAX, so that the allocation fails. */
static inline size_t size_with_redzones(size_t longest, size_t size)
{
    const size_t added = longest + REDZONE_SIZE;
    return size > SIZE_MAX - added ? SIZE_MAX : added + MAX(size, 1);
}

/* The prefix length that aligns the program's bytes, in a block from the pool that starts at
 * `raw`. */
static inline size_t prefix_length(const char *raw, size_t alignment)
{
    const size_t shortest = shortest_prefix(alignment);
    return shortest + (-((uintptr_t)raw + shortest) & (alignment - 1));
}

static inline size_t heap_bytes_of(const Block *block)
{
    return arena_has(block->bytes) ? block->prefix + block->size + REDZONE_SIZE : 0;
}

/* Writes a block's redzones and adds it to the table. */
static inline Block set_up_block(char *raw, size_t prefix, size_t size, uint32_t site)
{
    const Block block = {raw + prefix, size, prefix, site, LIVE};
    memcpy(raw + prefix - REDZONE_SIZE, REDZONE_PATTERN, REDZONE_SIZE);
    memcpy(raw + prefix + size, REDZONE_PATTERN, REDZONE_SIZE);
    blocks_put(&block);
    used_bytes += heap_bytes_of(&block);
    return block;
}

static inline Block checked_block(const void *ptr, Call call)
{
    const Block block = blocks_find(ptr);
    if (block.state != LIVE)
        misuse_pointer(ptr, call);
    if (!is_intact(&block))
        misuse_redzone(ptr, call);
    return block;
}

static inline uint32_t site_of(void *caller)
{
    return settings.leaks ? site_of_stack(caller) : site_of_caller(caller);
}

/* Makes room in the hash table if the new block may be large. Returns false, with ENOMEM, on
 * failure. */
static inline bool reserve_entry(bool may_be_large)
{
    if (!may_be_large || blocks_reserve_large())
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
    const size_t total = size_with_redzones(longest_prefix(alignment), size);
    const uint32_t site = site_of(caller);

    const LockResult lock_result = lock();
    char *raw = NULL;
    if (total < LARGE_SIZE && !zeroed)
        raw = allocator_malloc(total);
    else if (reserve_entry(total >= LARGE_SIZE))
        raw = pool_allocate(total, 0, zeroed);
    char *const bytes =
        raw != NULL ? set_up_block(raw, prefix_length(raw, alignment), size, site).bytes : NULL;
    if (recording && bytes != NULL)
        record_allocate(bytes, size);
    unlock(lock_result);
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

/* The pool keeps the data at its old offset, which may not be aligned in the new block. */
static void *resize(Block old, size_t size, uint32_t site)
{
    const size_t total = size_with_redzones(MAX(old.prefix, longest_prefix(ABI_ALIGNMENT)), size);
    if (!reserve_entry(total >= LARGE_SIZE || !arena_has(old.bytes)))
        return NULL;
    blocks_set_live(old.bytes, false);
    char *const raw = pool_resize(old.bytes - old.prefix, old.prefix + old.size, total);
    if (raw == NULL) {
        blocks_set_live(old.bytes, true);
        return NULL;
    }
    used_bytes -= heap_bytes_of(&old);
    const size_t prefix = prefix_length(raw, ABI_ALIGNMENT);
    if (prefix != old.prefix)
        memmove(raw + prefix, raw + old.prefix, MIN(size, old.size));
    char *const bytes = set_up_block(raw, prefix, size, site).bytes;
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
    const LockResult lock_result = lock();
    void *const bytes = resize(checked_block(ptr, call), size, site);
    unlock(lock_result);
    return bytes;
}

/* Frees `ptr`. If `size` is not NULL, the block's size must equal `*size`. */
static inline void release(char *ptr, const size_t *size, Call call)
{
    if (ptr == NULL)
        return;
    const LockResult lock_result = lock();
    if (!checks_stopped) {
        const Block block = checked_block(ptr, call);
        if (size != NULL && *size != block.size)
            misuse_size(ptr, *size, call);
        if (recording)
            record_free(ptr);
        used_bytes -= heap_bytes_of(&block);
        blocks_set_live(ptr, false);
        pool_free(ptr - block.prefix);
    } else if (blocks_find(ptr).state == LIVE) {
        blocks_set_live(ptr, false);
    }
    unlock(lock_result);
}

HOT void serve_free(void *ptr, Call call)
{
    release(ptr, NULL, call);
}

HOT void serve_free_sized(void *ptr, size_t size, Call call)
{
    release(ptr, &size, call);
}

/* Returns exactly the requested size, because the redzone starts at the next byte. */
size_t serve_size(const void *ptr, Call call)
{
    const LockResult lock_result = lock();
    const size_t size = ptr != NULL ? checked_block(ptr, call).size : 0;
    unlock(lock_result);
    return size;
}

void guard_check_all(void)
{
    Block block;
    for (size_t cursor = 0; blocks_next_live(&cursor, &block);)
        if (!is_intact(&block))
            misuse_redzone(block.bytes, (Call){"exit", NULL});
}

void guard_stop_checking(void)
{
    checks_stopped = true;
}
