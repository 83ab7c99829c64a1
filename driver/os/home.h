/* Where the driver itself lies, and so where its traces, its other files and the 32-bit driver do.
 */
#ifndef DRIVER_HOME_H
#define DRIVER_HOME_H

#include <stdbool.h>

/* Call it first, with argv[0]. */
void home_find(const char *invocation);

/* How the user named the driver, and its real path, or NULL if that was not found. */
const char *home_invocation(void);
const char *home_program(void);

bool home_is_installed(void);

/* Each returns a path for the caller to free, or NULL if nothing is there. */
char *home_traces(void);
char *home_driver_32(void);

/* The path of a file of the project's that the driver needs at run time, for the caller to free. It
 * ends the driver if those files are not found. */
char *home_file(const char *name);

#endif
