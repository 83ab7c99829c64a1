/* A bump allocator for any version of the lab; the macros below choose the version. Each block
 * uses UNIT bytes for its header, plus its size rounded up to a multiple of UNIT. */
#include <stdint.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

#ifndef UNIT
#define UNIT 8
#endif
#ifndef SIZE
#define SIZE size_t
#endif
#ifndef SBRK
#define SBRK mem_sbrk
#endif
#ifndef COPY
#define COPY memcpy
#endif
#ifndef READY
#define READY 1 /* mm_init fails unless this is true */
#endif

#ifdef BOOL_INIT
bool mm_init(void)
{
    return READY;
}
#else
int mm_init(void)
{
    return READY ? 0 : -1;
}
#endif

void *mm_malloc(SIZE size)
{
    char *const block = SBRK((int)(UNIT + (size + UNIT - 1) / UNIT * UNIT));
    if ((intptr_t)block == -1)
        return NULL;
    COPY(block, &size, sizeof size);
    return block + UNIT;
}

void mm_free(void *ptr)
{
    (void)ptr;
}

#ifndef NO_REALLOC
void *mm_realloc(void *ptr, SIZE size)
{
    SIZE old_size = 0;
    COPY(&old_size, (char *)ptr - UNIT, sizeof old_size);
    void *const moved = mm_malloc(size);
    return moved != NULL ? COPY(moved, ptr, old_size < size ? old_size : size) : NULL;
}
#endif
