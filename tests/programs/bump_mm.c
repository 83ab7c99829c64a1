/* A beginner's allocator: it has only the four functions, never reuses memory, and uses printf and
 * assert. It returns misaligned blocks for sizes 4200 to 4299, so that a test can see that it is in
 * use. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

int lock_take, arena, settings; /* mmrun also defines names like these */

int mm_init(void)
{
    return (intptr_t)mem_sbrk(8) == -1 ? -1 : 0;
}

void *mm_malloc(size_t size)
{
    printf("mm_malloc(%zu)\n", size);
    char *const block = mem_sbrk((int)((size + 7) / 8 * 8));
    return (intptr_t)block == -1 ? NULL : block + (size / 100 == 42);
}

void mm_free(void *ptr)
{
    assert(ptr != NULL && getenv("NEVER_FREE") == NULL);
}

void *mm_realloc(void *ptr, size_t size)
{
    void *const moved = mm_malloc(size);
    return moved != NULL ? memmove(moved, ptr, size) : NULL;
}
