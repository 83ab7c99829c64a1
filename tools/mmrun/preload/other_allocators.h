/* Handles other allocators in the process. A block from one allocator must never be passed to
 * another. */
#ifndef MMRUN_OTHER_ALLOCATORS_H
#define MMRUN_OTHER_ALLOCATORS_H

#include <stdbool.h>

/* Whether any module other than libc and this library defines malloc. It calls nothing in libc. */
bool has_other_malloc(void);

/* Redirects libc's allocation functions to ours. Stops a program that is linked to use another
 * allocator directly. */
void other_allocators_start(void);

/* Call it for a pointer that mmrun did not allocate. It exits with EXIT_MMRUN_FAILED if the program
 * can reach another allocator, because the pointer may be valid there. */
void exit_if_foreign_pointer(const void *ptr, const char *call);

#endif
