/* Calls to an untrusted mm.c, which may print, fail an assert, or return an invalid pointer. Call
 * these with the lock held. */
#ifndef MMRUN_ALLOCATOR_H
#define MMRUN_ALLOCATOR_H

#include <stddef.h>

/* The alignment that the lab requires of mm.c, and the alignment that programs expect from
 * malloc. */
enum { LAB_ALIGNMENT = 8, ABI_ALIGNMENT = 16 };

/* Initializes mm.c on an empty heap. */
void allocator_start(void);

/* These two return NULL on failure, which includes any size that does not fit in an int. */
void *allocator_malloc(size_t size);
void *allocator_realloc(void *ptr, size_t size);

void allocator_free(void *ptr);

#endif
