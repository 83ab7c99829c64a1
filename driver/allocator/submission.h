/* Finds the allocator's C file among the files that a student submitted. */
#ifndef DRIVER_SUBMISSION_H
#define DRIVER_SUBMISSION_H

#include "source.h"

/* `path` is a file, a folder or an archive, and `handout` may be NULL. Sets the source's file, path
 * and note. Returns NULL, or an error message that says what was found instead, which the caller
 * frees. With `may_be_class`, it is also an error if several entries of the folder have allocators.
 */
char *submission_search(const char *path, const char *handout, bool may_be_class, source_t *source);

#endif
