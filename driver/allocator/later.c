#include "driver/allocator/compat/later.h"

#include <string.h>

#include "driver/os/util.h"
#include "memlib.h"

/* The courses' drivers define this global, and some allocators read it. */
int verbose;

/* This must be memmove. The courses' mem_memcpy copies forwards a word at a time, so some
 * allocators use it to move a block to a lower, overlapping address. */
void *mem_memcpy(void *to, const void *from, size_t size)
{
    return memmove(to, from, size);
}

void *mem_memset(void *to, int byte, size_t size)
{
    return memset(to, byte, size);
}

uint64_t mem_read(const void *address, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, address, smaller_of(size, sizeof value));
    return value;
}

void mem_write(void *address, uint64_t value, size_t size)
{
    memcpy(address, &value, smaller_of(size, sizeof value));
}

void *mdriver_sbrk(intptr_t incr)
{
    const int narrow = (int)incr;
    return mem_sbrk(narrow == incr ? narrow : INT_MIN); /* mem_sbrk rejects INT_MIN */
}

void *mm_sbrk(intptr_t incr)
{
    return mdriver_sbrk(incr);
}

void *mm_heap_lo(void)
{
    return mem_heap_lo();
}

void *mm_heap_hi(void)
{
    return mem_heap_hi();
}

size_t mm_heapsize(void)
{
    return mem_heapsize();
}

size_t mm_pagesize(void)
{
    return mem_pagesize();
}

void *mm_memcpy(void *to, const void *from, size_t size)
{
    return mem_memcpy(to, from, size);
}

void *mm_memset(void *to, int byte, size_t size)
{
    return mem_memset(to, byte, size);
}
