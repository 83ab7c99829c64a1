/* Finds a program, and checks that the dynamic loader will preload mmrun's library into it. */
#ifndef MMRUN_PROGRAM_H
#define MMRUN_PROGRAM_H

#include <limits.h>
#include <stdbool.h>

/* Finds the file that execvp would run for `name`. False, with errno set, if there is none. */
bool program_find(const char *name, char path[static PATH_MAX]);

/* Exits with a message if the library cannot be preloaded into the program. For a script, it checks
 * the interpreter. */
void program_require_supported(const char *program);

#endif
