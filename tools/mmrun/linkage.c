/* The loader searches the executable, then this library, then the libraries that the program needs.
 */
#include "linkage.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "report.h"

Function *linkage_next(const char *symbol, Function *_Atomic *cache)
{
    if (*cache != NULL)
        return *cache;
    void *address = dlsym(RTLD_NEXT, symbol);
    if (address == NULL) { /* a C program's plug-in has libstdc++ to itself */
        void *const runtime = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
        address = runtime != NULL ? dlsym(runtime, symbol) : NULL;
    }
    if (address == NULL)
        report_failure("cannot find %s in the program's libraries", symbol);
    Function *function = NULL;
    memcpy(&function, &address, sizeof function);
    *cache = function;
    return function;
}

bool linkage_is_overridden(const char *symbol)
{
    static char ours;
    Dl_info library;
    Dl_info found;
    void *entry = NULL;
    if (!dladdr(&ours, &library) ||
        !dladdr1(dlsym(RTLD_DEFAULT, symbol), &found, &entry, RTLD_DL_SYMENT) || entry == NULL)
        return false;
    /* An executable that only takes the function's address has a stub for it, marked undefined. */
    const ElfW(Sym) *const definition = entry;
    return found.dli_fbase != library.dli_fbase && definition->st_shndx != SHN_UNDEF;
}
