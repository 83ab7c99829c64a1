/* Finds the driver's executable, and from there its traces, its support files and the 32-bit
 * driver. */
#ifndef DRIVER_HOME_H
#define DRIVER_HOME_H

#include <stdbool.h>

/* Call this before the other functions here, with argv[0]. */
void home_find(const char *invocation);

/* argv[0], and the real path of the driver's executable (NULL if it was not found). */
const char *home_invocation(void);
const char *home_program(void);

bool home_is_installed(void);

/* The paths of the driver's own traces and of mdriver-32, or NULL if not found. The caller frees
 * the result. */
char *home_traces(void);
char *home_driver_32(void);

/* The path of a project file that the driver needs at run time. The caller frees the result. Exits
 * if the project's files are not found. */
char *home_file(const char *name);

#endif
