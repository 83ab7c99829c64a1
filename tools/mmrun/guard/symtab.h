/* Reading a program's or a library's file, without allocating. */
#ifndef MMRUN_SYMTAB_H
#define MMRUN_SYMTAB_H

#include <stdbool.h>
#include <stdint.h>

/* Whether one of the file's symbols is a function that reaches over `address`. */
bool symtab_has_function_at(const char *path, uintptr_t address);

#endif
