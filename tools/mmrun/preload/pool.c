/* Choosing between the heap and pages of a block's own. */
#include "pool.h"

#include <string.h>
#include <sys/param.h>

void *pool_allocate(size_t size, size_t alignment, bool zeroed)
{
    void *ptr =
        MAX(size, alignment) >= large_threshold ? large_allocate(size, alignment, zeroed) : NULL;
    if (ptr != NULL)
        return ptr;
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
