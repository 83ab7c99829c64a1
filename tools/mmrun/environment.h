/* Reads and edits the environment without calling libc. A sanitizer wraps libc's string functions
 * and initializes itself at the first call to one, and plain/children.c must run before that. */
#ifndef MMRUN_ENVIRONMENT_H
#define MMRUN_ENVIRONMENT_H

#include <stdbool.h>

#define LIBRARY_PREFIX "libmmrun"

/* Under --plain, this variable holds the path of the program that mmrun itself ran. */
#define PROGRAM_VARIABLE "MMRUN_PROGRAM"

bool is_same_text(const char *text, const char *other);

/* Like getenv. */
char *environment_value(const char *name);

/* Takes mmrun's libraries out of LD_PRELOAD, in place. Returns whether there were any. */
bool environment_drop_libraries(void);

#endif
