/* A first attempt at the lab: just the four functions, and it never reuses memory. It misaligns one
 * size, to show that it is the allocator in use. */
#include <string.h>

#include "memlib.h"
#include "mm.h"

int mm_init(void)
{
    return (intptr_t)mem_sbrk(8) == -1 ? -1 : 0;
}

void *mm_malloc(size_t size)
{
    char *const block = mem_sbrk((int)((size + 7) / 8 * 8));
    return (intptr_t)block == -1 ? NULL : block + (size / 100 == 42);
}

void mm_free(void *ptr)
{
    (void)ptr;
}

void *mm_realloc(void *ptr, size_t size)
{
    void *const moved = mm_malloc(size);
    return moved != NULL ? memmove(moved, ptr, size) : NULL;
}
