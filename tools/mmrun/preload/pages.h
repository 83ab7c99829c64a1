/* Memory from the kernel, for large blocks. Lengths are in bytes, and are multiples of the page
 * size. Call these with the lock held. */
#ifndef MMRUN_PAGES_H
#define MMRUN_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* The first multiple of the page size that is at least `size`. */
size_t whole_pages(size_t size);

/* These two return NULL on failure. Resizing keeps the contents, and may move them. */
char *pages_allocate(size_t length, bool zeroed);
char *pages_resize(char *start, size_t length, size_t new_length);

void pages_free(char *start, size_t length);

/* Unmaps up to `length` bytes of spare pages. Returns whether there were any spare pages. */
bool pages_unmap_spares(size_t length);

/* Returns zeroed memory for one of mmrun's tables, or NULL. If `old` is not NULL, it grows that
 * table, and may move it. */
void *pages_for_table(void *old, size_t old_size, size_t size);

#endif
