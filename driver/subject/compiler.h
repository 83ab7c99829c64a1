/* The C compiler, as a tool that the driver runs. */
#ifndef DRIVER_COMPILER_H
#define DRIVER_COMPILER_H

#include "driver/util.h"

/* The command, of one word or more: $CC, or else the one that built the driver. */
const char *compiler_name(void);

/* The flag that gives this process's word size, or NULL if the compiler needs none. */
const char *compiler_size_flag(void);

/* The start of a command that compiles for this process. */
list_t compiler_command(void);

/* Whether it can link a library for this process at all. */
bool compiler_works(void);

/* The first few errors among all that it said, for the caller to free. */
char *compiler_errors(const char *output);

#endif
