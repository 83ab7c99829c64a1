/* Whether the dynamic loader will put mmrun's library into a program. Nothing here allocates. */
#ifndef MMRUN_PROGRAM_H
#define MMRUN_PROGRAM_H

#include <limits.h>
#include <stdbool.h>

/* Finds the file that execvp would run for `name`. False, with errno set, if there is none. */
bool program_find(const char *name, char path[static PATH_MAX]);

/* Why the library cannot take effect in the program at `path`, or NULL if it can. A script stands
 * for its interpreter. */
const char *program_obstacle(const char *path);

#endif
