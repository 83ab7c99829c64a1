/* Finds the compiler flags in a handout's Makefile, without running make. */
#ifndef DRIVER_MAKEFILE_H
#define DRIVER_MAKEFILE_H

#include "driver/os/util.h"

enum { MAKEFILE_GUESSES = 6 };

typedef struct {
    list_t words; /* of the command that compiles mm.c, after any -m flags that link mdriver */
    /* Some function calls, such as most uses of $(shell ...), cannot be evaluated. */
    bool size_unknown;           /* such a call may give -m32 */
    uint32_t unknown_conditions; /* how many conditions depend on such a call */
} makefile_result_t;

/* Returns false if there is no Makefile. The two sides of the i-th unknown condition are taken as
 * equal if bit i % MAKEFILE_GUESSES of `guesses` is set. */
bool makefile_read(const char *folder, uint32_t guesses, makefile_result_t *result);

#endif
