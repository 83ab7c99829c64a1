/* Looks up symbols in the loaded modules, in the loader's search order: the executable, then this
 * library, then the others. These functions read the loader's tables directly, because dlsym takes
 * a lock, may allocate, and discards the pending dlerror message. */
#ifndef MMRUN_LINKAGE_H
#define MMRUN_LINKAGE_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

/* Marks a function that replaces one of libc or the C++ runtime. All other names are hidden from
 * the program. */
#define REPLACEMENT __attribute__((visibility("default")))

typedef void Function(void);
typedef struct link_map LinkMap;
typedef ElfW(Sym) Symbol;

const LinkMap *linkage_executable(void);
const LinkMap *linkage_self(void);

/* The module's own definition of `name`, or NULL. */
Symbol *linkage_symbol(const LinkMap *module, const char *name);

/* The first module from `module` on that defines `name`, or NULL. */
const LinkMap *linkage_definer(const LinkMap *module, const char *name);

/* The name of the module's next undefined symbol, or NULL after the last. `*cursor` starts as 0. */
const char *linkage_next_import(const LinkMap *module, size_t *cursor);

/* The next definition of `name` after this library's. It must be in a module that was loaded at
 * program start. */
Function *linkage_next(const char *name);
#define NEXT(function) ((__typeof__(function) *)linkage_next(#function))

/* Makes a shared library's symbol table writable, or restores its protection. Returns false if
 * mprotect fails. */
bool linkage_allow_edits(const LinkMap *library, bool allow);

/* Whether this file is libstdc++, or LLVM's libc++ or libc++abi. */
bool is_cxx_runtime(const char *path);

#endif
