/* The files that code was loaded from. One is remembered even after it is unloaded. */
#ifndef MMRUN_MODULES_H
#define MMRUN_MODULES_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Module {
    const struct Module *next;
    uintptr_t base; /* what the loader added to the file's addresses */
    bool is_loader;
    const char *name; /* the end of `path` that the loader knows it by; empty for the executable */
    char path[PATH_MAX];
} Module;

/* The module that is loaded at this return address now, or NULL. The same file at the same place
 * always gives the same pointer. */
const Module *module_at(char *return_address);

#endif
