/* The C compiler, as a tool that the driver runs. */
#ifndef DRIVER_COMPILER_H
#define DRIVER_COMPILER_H

#include "util.h"

typedef struct {
    const char *name;      /* a command of one word or more */
    const char *size_flag; /* such as -m32, or empty */
} compiler_t;

/* $CC, or else the one that built the driver; and at this process's word size. */
compiler_t compiler_default(void);

/* The start of a command that runs it. */
list_t compiler_command(compiler_t compiler);

bool compiler_is_clang(compiler_t compiler);

/* Whether the default one can link a library for this process at all. */
bool compiler_works(void);

/* The first few errors among all that it said, for the caller to free. */
char *compiler_errors(const char *output);

/* A line for each of its first few warnings, for the caller to free; or NULL if there is none. */
char *compiler_warnings(const char *output);

#endif
