/* The functions that later versions of the lab (2014 and after) add to memlib. */
#ifndef DRIVER_LATER_H
#define DRIVER_LATER_H

#include <stddef.h>
#include <stdint.h>

void *mem_memcpy(void *to, const void *from, size_t size);
void *mem_memset(void *to, int byte, size_t size);
uint64_t mem_read(const void *address, size_t size);
void mem_write(void *address, uint64_t value, size_t size);

/* Replaces mem_sbrk if the handout's mem_sbrk takes a pointer-sized integer. */
void *mdriver_sbrk(intptr_t incr);

/* Penn State's names. */
void *mm_sbrk(intptr_t incr);
void *mm_heap_lo(void);
void *mm_heap_hi(void);
size_t mm_heapsize(void);
size_t mm_pagesize(void);
void *mm_memcpy(void *to, const void *from, size_t size);
void *mm_memset(void *to, int byte, size_t size);

#endif
