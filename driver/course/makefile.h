/* Finds the compiler flags in a handout's Makefile, without running make. */
#ifndef DRIVER_MAKEFILE_H
#define DRIVER_MAKEFILE_H

#include "driver/os/util.h"

typedef enum {
    MAKEFILE_MISSING,
    MAKEFILE_READ,
    MAKEFILE_SIZE_UNKNOWN /* whether it uses -m32 depends on a function call, such as $(shell ...)
                           */
} makefile_status_t;

/* Adds to `words` the words of the command that links mdriver, and then those of the command that
 * compiles mm.c. */
makefile_status_t makefile_read(const char *folder, list_t *words);

#endif
