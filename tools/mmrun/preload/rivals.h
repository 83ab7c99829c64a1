/* Other allocators in the process. A block must never pass from one of them to ours, or back. */
#ifndef MMRUN_RIVALS_H
#define MMRUN_RIVALS_H

#include <stdbool.h>

/* Whether any module but libc and this library defines malloc. It calls nothing in libc. */
bool has_other_malloc(void);

/* Puts libc's allocator out of reach, and stops a program that is bound to use some other. */
void rivals_start(void);

/* For a pointer that is none of ours: stops with mmrun's own status if a rival may have made it. */
void exit_if_foreign_pointer(const void *ptr, const char *call);

#endif
