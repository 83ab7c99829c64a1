/* The symbols of the loaded modules: the executable, then this library, then the others, in the
 * order that the loader searches them. These functions read the loader's tables themselves. dlsym
 * would take a lock, might allocate, and would discard the message that dlerror has waiting. */
#ifndef MMRUN_LINKAGE_H
#define MMRUN_LINKAGE_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

/* Marks a function that takes the place of the runtime's. All else is hidden from the program. */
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

/* The function that ours hides. It must be in a module that was loaded with the program. */
Function *linkage_next(const char *name);
#define NEXT(function) ((__typeof__(function) *)linkage_next(#function))

/* Makes a shared library's symbols writable, or restores them. Returns false if that is refused. */
bool linkage_allow_edits(const LinkMap *library, bool allow);

/* Whether this file is libstdc++ or one of LLVM's counterparts. */
bool is_cxx_runtime(const char *path);

#endif
