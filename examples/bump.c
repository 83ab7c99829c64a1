/* A bump allocator: each block grows the heap and has an 8-byte size header. Nothing is reused.
 * It has the lab's four functions and nothing else, not even a team. */
#include <limits.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

enum { HEADER = sizeof(uint64_t) };

int mm_init(void)
{
    return 0;
}

void *mm_malloc(size_t size)
{
    if (size > INT_MAX - 2 * HEADER)
        return NULL;
    uint64_t *const header = mem_sbrk((int)(HEADER + (size + HEADER - 1) / HEADER * HEADER));
    if ((intptr_t)header == -1)
        return NULL;
    *header = size;
    return header + 1;
}

void mm_free(void *ptr)
{
    (void)ptr;
}

void *mm_realloc(void *ptr, size_t size)
{
    void *const moved = size != 0 ? mm_malloc(size) : NULL;
    if (moved != NULL && ptr != NULL) {
        const uint64_t old_size = ((const uint64_t *)ptr)[-1];
        memcpy(moved, ptr, old_size < size ? (size_t)old_size : size);
    }
    return moved;
}
