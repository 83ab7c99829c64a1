/* What --plain needs of an allocator, made from the lab's four functions. Each does what its mm_
 * namesake does, with blocks that are aligned for the ABI. No pointer may be NULL. */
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
