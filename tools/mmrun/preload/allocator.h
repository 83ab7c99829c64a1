/* Calls to an mm.c that may be anybody's, and so may print, fail an assert, or return nonsense.
 * Call these with the lock held. */
#ifndef MMRUN_ALLOCATOR_H
#define MMRUN_ALLOCATOR_H

#include <stddef.h>

/* What the lab asks of mm.c, and what programs expect of malloc. */
enum { LAB_ALIGNMENT = 8, ABI_ALIGNMENT = 16 };

/* Starts mm.c on an empty heap. */
void allocator_start(void);

/* These two return NULL on failure, as for any size that does not fit an int. */
void *allocator_malloc(size_t size);
void *allocator_realloc(void *ptr, size_t size);

void allocator_free(void *ptr);

#endif
