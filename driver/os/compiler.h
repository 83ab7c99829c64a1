/* Runs the C compiler, and picks the errors and warnings out of its output. */
#ifndef DRIVER_COMPILER_H
#define DRIVER_COMPILER_H

#include "util.h"

typedef struct {
    const char *name;      /* a command of one word or more */
    const char *size_flag; /* such as -m32, or empty */
} compiler_t;

/* $CC if it is set, or else the compiler that built the driver, with this process's word size. */
compiler_t compiler_default(void);

/* The first words of a command that runs this compiler. */
list_t compiler_command(compiler_t compiler);

bool compiler_is_clang(compiler_t compiler);

/* Whether the default compiler can build a shared library at this process's word size. */
bool compiler_works(void);

/* The first few errors in the compiler's output. The caller frees the result. */
char *compiler_errors(const char *output);

/* The first few warnings, one on each line, or NULL if there are none. The caller frees the
 * result. */
char *compiler_warnings(const char *output);

#endif
