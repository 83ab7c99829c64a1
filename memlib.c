/* The simulated sbrk heap. memlib.h gives each function's contract. */
#include "memlib.h"

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "config.h"

static char *reserved; /* what mem_init took from libc; NULL on a caller's memory */
static char *start;
static size_t used;
static size_t limit;
static void (*on_sbrk)(int incr);

void mem_init(void)
{
    if (start != NULL)
        return;
    char *const memory = malloc(LAB_MAX_HEAP);
    if (memory == NULL) {
        perror("mem_init");
        exit(EXIT_FAILURE);
    }
    mem_init_at(memory, LAB_MAX_HEAP);
    reserved = memory;
}

void mem_init_at(void *memory, size_t size)
{
    const size_t to_boundary = -(uintptr_t)memory % ALIGNMENT;
    const size_t skipped = to_boundary < size ? to_boundary : size;
    mem_deinit();
    start = (char *)memory + skipped;
    limit = size - skipped;
}

void mem_deinit(void)
{
    free(reserved);
    reserved = start = NULL;
    used = limit = 0;
    on_sbrk = NULL;
}

void mem_reset_brk(void)
{
    used = 0;
}

void *mem_sbrk(int incr)
{
    const size_t old_break = used;
    const bool granted = incr >= 0 && (size_t)incr <= limit - used;
    if (granted)
        used += (size_t)incr;
    if (on_sbrk != NULL)
        on_sbrk(incr);
    if (granted)
        return start + old_break;
    errno = ENOMEM;
    return (void *)-1; // NOLINT(performance-no-int-to-ptr): how sbrk reports failure
}

void *mem_heap_lo(void)
{
    return start;
}

void *mem_heap_hi(void)
{
    /* In integers, because a pointer may not be moved below the object that it points into. */
    return (void *)((uintptr_t)start + used - 1); // NOLINT(performance-no-int-to-ptr)
}

size_t mem_heapsize(void)
{
    return used;
}

size_t mem_pagesize(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void mem_observe(void (*observer)(int incr))
{
    on_sbrk = observer;
}
