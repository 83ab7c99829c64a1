/* A memlib.c for the tests' handouts: a heap that starts as zeros and is never cleared. A test can
 * define the macros below to make it behave like another course's memlib.c. */
#include <stdint.h>
#include <stdlib.h>

#include "config.h"

#ifndef INIT_ARGUMENT
#define INIT_ARGUMENT void
#endif
#ifndef INCREMENT
#define INCREMENT int
#endif
#ifndef ON_SBRK
#define ON_SBRK
#endif
#ifndef NEW_HEAP
#define NEW_HEAP calloc(MAX_HEAP, 1)
#endif

void mem_init(INIT_ARGUMENT), mem_deinit(void), mem_reset_brk(void);
void *mem_sbrk(INCREMENT incr), *mem_heap_lo(void);
size_t mem_heapsize(void);

static char *start, *kept[8]; /* kept, or a leak checker would report the old heaps */
static size_t heaps;
static size_t used;

void mem_init(INIT_ARGUMENT)
{
    start = kept[heaps++ % 8] = NEW_HEAP;
    if (start == NULL)
        exit(EXIT_FAILURE);
}

void mem_deinit(void)
{
    start = NULL;
}

void mem_reset_brk(void)
{
    used = 0;
}

void *mem_sbrk(INCREMENT incr)
{
    ON_SBRK;
    if (incr < 0 || (size_t)incr > MAX_HEAP - used)
        return (void *)-1; // NOLINT(performance-no-int-to-ptr)
    used += (size_t)incr;
    return start + used - incr;
}

void *mem_heap_lo(void)
{
    return start;
}

size_t mem_heapsize(void)
{
    return used;
}
