/* Reading a program's or a library's file, without allocating or taking the loader's lock. */
#ifndef MMRUN_SYMTAB_H
#define MMRUN_SYMTAB_H

#include <stdint.h>

/* The start of the symbol of the function that reaches over `address`, or NULL if the file has
 * none. The text lasts until the next call. */
const char *symtab_function_at(const char *path, uintptr_t address);

#endif
