/* Finds the compiler flags in a handout's Makefile, without running make. */
#ifndef DRIVER_MAKEFILE_H
#define DRIVER_MAKEFILE_H

#include "driver/os/util.h"

/* Adds to `words` the words of the command that links mdriver, and then those of the command that
 * compiles mm.c. Returns false if there is no Makefile. */
bool makefile_read(const char *folder, list_t *words);

#endif
