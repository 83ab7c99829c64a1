/* The files that code was loaded from. A file's record is kept even after the file is unloaded. */
#ifndef MMRUN_MODULES_H
#define MMRUN_MODULES_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Module {
    const struct Module *next;
    uintptr_t base; /* what the loader added to the file's addresses */
    bool is_loader;
    const char *name; /* the loader's name for it, a suffix of `path`; empty for the executable */
    char path[PATH_MAX];
} Module;

/* The module that now contains this return address, or NULL. The same file at the same load address
 * always gives the same pointer. */
const Module *module_at(char *return_address);

#endif
