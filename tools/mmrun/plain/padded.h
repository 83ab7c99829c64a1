/* The functions that --plain needs, built on the lab's four functions. Each behaves like the mm_
 * function of the same name, and returns blocks with the ABI's alignment. No pointer argument may
 * be NULL. */
#ifndef MMRUN_PADDED_H
#define MMRUN_PADDED_H

#include <stddef.h>

void *padded_malloc(size_t size);
void *padded_aligned_alloc(size_t alignment, size_t size);
void *padded_realloc(void *ptr, size_t size);
void padded_free(void *ptr);
size_t padded_usable_size(const void *ptr);
size_t padded_used_bytes(void);

#endif
