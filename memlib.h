/* A simulated sbrk heap: one region of memory whose used part only grows. */
#ifndef MEMLIB_H
#define MEMLIB_H

/* Students' allocators rely on this header to include these. */
#include <stddef.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reserves an empty heap that can grow to config.h's LAB_MAX_HEAP, or exits if it cannot.
 * Does nothing when there is a heap already. */
void mem_init(void);

/* Puts an empty heap on `size` bytes of the caller's memory, which may have any alignment.
 * The heap starts at the first multiple of config.h's ALIGNMENT in it. */
void mem_init_at(void *memory, size_t size);

/* Stops using the heap, and frees its memory if mem_init reserved it. */
void mem_deinit(void);

/* Empties the heap. Its old bytes stay as they are. */
void mem_reset_brk(void);

/* Grows the heap by `incr` bytes and returns the first of them. A negative or too large increment
 * sets errno to ENOMEM and returns (void *)-1. */
void *mem_sbrk(int incr);

/* The heap's first byte. */
void *mem_heap_lo(void);

/* The heap's last byte, or mem_heap_lo() - 1 if the heap is empty. */
void *mem_heap_hi(void);

/* The heap's size in bytes. */
size_t mem_heapsize(void);

/* The system's page size in bytes. */
size_t mem_pagesize(void);

/* For the driver: makes mem_sbrk call `observer` with its increment just before it returns, whether
 * or not it succeeds. Passing NULL removes the observer. So do mem_deinit and mem_init_at. */
void mem_observe(void (*observer)(int incr));

#ifdef __cplusplus
}
#endif

#endif
