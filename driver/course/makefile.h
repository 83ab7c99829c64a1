/* Reads a handout's Makefile, which is never run. */
#ifndef DRIVER_MAKEFILE_H
#define DRIVER_MAKEFILE_H

#include "driver/os/util.h"

/* Adds the words of the commands with which it would link mdriver and then compile mm.c. Returns
 * false if there is no Makefile. */
bool makefile_read(const char *folder, list_t *words);

#endif
