/* Memory from the kernel, for large blocks. Lengths are whole pages. Call these with the lock held.
 */
#ifndef MMRUN_PAGES_H
#define MMRUN_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* The first multiple of the page size that is at least `size`. */
size_t whole_pages(size_t size);

/* These two return NULL on failure. Resizing keeps the contents, and may move them. */
char *pages_take(size_t length, bool zeroed);
char *pages_resize(char *start, size_t length, size_t new_length);

void pages_give_back(char *start, size_t length);

/* Unmaps this much of the spare pages, or all. Returns whether there were any. */
bool pages_shed(size_t length);

/* Zeroed memory for mmrun's own tables, or NULL. With `old` it grows that one, and may move it. */
void *pages_for_table(void *old, size_t old_size, size_t size);

#endif
