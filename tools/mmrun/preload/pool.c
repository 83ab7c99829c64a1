/* Choosing between the heap and pages of a block's own. */
#include "pool.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "pages.h"

/* Asking the heap makes it flush. So after it has had no room, large blocks must first grow by this
 * share of it. */
enum { RETRY_SHARE = 64 };

/* Small blocks that were freed may have left the room, which is resident already. */
static void *reuse_heap(size_t size, size_t alignment)
{
    static size_t refused_at; /* the bytes of large blocks then, or the fewest since */
    refused_at = MIN(refused_at, large_bytes);
    if (size > arena.size || large_bytes + size - refused_at < arena.size / RETRY_SHARE)
        return NULL;
    void *const ptr = heap_allocate_without_growth(size, alignment);
    if (ptr == NULL)
        refused_at = large_bytes + size;
    return ptr;
}

void *pool_allocate(size_t size, size_t alignment, bool zeroed)
{
    const bool is_large = MAX(size, alignment) >= large_threshold;
    void *ptr = is_large ? reuse_heap(size, alignment) : NULL;
    if (is_large && ptr == NULL && (ptr = large_allocate(size, alignment, zeroed)) != NULL)
        return ptr;
    if (ptr == NULL)
        ptr = heap_allocate(size, alignment);
    if (ptr == NULL || !zeroed)
        return ptr;
    return size < CLEAR_BY_HAND ? memset(ptr, 0, size) : arena_clear(ptr, size);
}

/* Moves a block into `place`, unless that is NULL. */
static void *move(void *ptr, void *place, size_t kept)
{
    if (place != NULL) {
        memcpy(place, ptr, kept);
        pool_free(ptr);
    }
    return place;
}

void *pool_resize(void *ptr, size_t kept, size_t size)
{
    kept = MIN(kept, size);
    void *resized = NULL;
    if (arena_has(ptr)) {
        if (size >= large_threshold)
            resized = move(ptr, large_allocate(size, 0, false), kept);
        return resized != NULL ? resized : heap_resize(ptr, size);
    }
    /* Only well below the threshold, so that a size that wavers around it is not copied each time.
     */
    if (size < LARGE_SIZE / 2)
        resized = move(ptr, heap_allocate(size, 0), kept);
    if (resized == NULL)
        resized = large_resize(ptr, size);
    return resized != NULL ? resized : move(ptr, pool_allocate(size, 0, false), kept);
}

/* It finds the free blocks by allocating them, largest first, and links them to free them again. */
bool pool_trim(void)
{
    const size_t page = whole_pages(1);
    void *taken = NULL;
    for (size_t size = arena.size / 2; size >= 2 * page; size /= 2)
        for (void **block; (block = heap_allocate_without_growth(size, 0)) != NULL; taken = block) {
            *block = taken;
            const size_t from = whole_pages(arena_offset(block + 1));
            const size_t to = (arena_offset(block) + size) / page * page;
            madvise(arena.start + from, to - from, MADV_DONTNEED);
        }
    for (void **block = taken, **next; block != NULL; block = next) {
        next = *block;
        heap_free(block);
    }
    return taken != NULL;
}
