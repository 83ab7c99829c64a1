/* Chooses whether a block goes in the heap or in its own pages. */
#include "pool.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "pages.h"

/* Trying the heap for a large block makes mm.c flush its caches, which is slow. So after a failed
 * try, the next try waits until the large blocks have grown by the heap's size divided by this
 * number. */
enum { RETRY_DIVISOR = 64 };

/* Tries to place a large block in free heap space, which is already resident. */
static void *reuse_heap(size_t size, size_t alignment)
{
    static size_t refused_at; /* large_bytes at the last failed try, or its minimum since then */
    refused_at = MIN(refused_at, large_bytes);
    if (size > arena.size || large_bytes + size - refused_at < arena.size / RETRY_DIVISOR)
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
    return size < MEMSET_LIMIT ? memset(ptr, 0, size) : arena_clear(ptr, size);
}

/* Copies a block to `place` and frees the original. Does nothing if `place` is NULL. */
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
    /* A block moves to the heap only when it is well below the threshold. Otherwise a block whose
     * size varies around the threshold would be copied at each call. */
    if (size < LARGE_SIZE / 2)
        resized = move(ptr, heap_allocate(size, 0), kept);
    if (resized == NULL)
        resized = large_resize(ptr, size);
    return resized != NULL ? resized : move(ptr, pool_allocate(size, 0, false), kept);
}

/* Finds the free blocks by allocating them, largest first. It keeps them in a linked list, and
 * frees them at the end. */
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
