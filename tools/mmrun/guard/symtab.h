/* Reads symbols from a program's or library's file, without allocating or taking the loader's
 * lock. */
#ifndef MMRUN_SYMTAB_H
#define MMRUN_SYMTAB_H

#include <stdint.h>

/* Returns the name of the function that contains `address`, or NULL if the file has no symbol for
 * it. A long name is truncated. The string is valid until the next call. */
const char *symtab_function_at(const char *path, uintptr_t address);

#endif
