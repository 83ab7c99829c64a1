/* From an allocator's text to a library that a process of this word size can load. */
#ifndef DRIVER_COMPILE_H
#define DRIVER_COMPILE_H

#include "subject.h"

/* Returns the library's path; or NULL, with the compiler's first errors in `*errors`. The caller
 * frees either. `flags` may be NULL, or else ends with NULL; they come last, and so prevail. */
char *subject_compile(const subject_t *subject, const char *const *flags, char **errors);

/* Adds a line for each breach of the course's rules. Returns false if the allocator does not
 * compile, or the tools that read its object are missing. */
bool subject_breaches(const subject_t *subject, list_t *breaches);

#endif
