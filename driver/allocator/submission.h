/* Finds the solution among all that a student has sent. */
#ifndef DRIVER_SUBMISSION_H
#define DRIVER_SUBMISSION_H

#include "source.h"

/* `path` is a file, a folder or an archive, and `handout` may be NULL. Fills in the source's file,
 * path and note. Returns NULL, or for the caller to free what the submission held instead. */
char *submission_search(const char *path, const char *handout, source_t *source);

#endif
