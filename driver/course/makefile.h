/* Reads a handout's Makefile, which is never run. */
#ifndef DRIVER_MAKEFILE_H
#define DRIVER_MAKEFILE_H

#include <stdbool.h>

/* Whether the flag stands outside comments, and in no variable that is later set anew. */
bool makefile_uses(const char *folder, const char *flag);

#endif
