/* Correct programs that exchange blocks with library.c. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "scenario.h"

typedef void *Make(void);
typedef void Take(void *);

void *__libc_malloc(size_t size);
void __libc_free(void *ptr);

static void find(void *library, const char *name, void *function)
{
    void *const address = dlsym(library, name);
    assert(address != NULL);
    memcpy(function, &address, sizeof address);
}

static void *make_in(void *library)
{
    Make *make = NULL;
    find(library, "make", &make);
    return make();
}

SCENARIO(exchange_with_deepbind_plugin)
{
    void *const library = dlopen(arguments[0], RTLD_NOW | RTLD_DEEPBIND);
    Take *take = NULL;
    find(library, "take", &take);
    take(strdup("text"));
    free(make_in(library));
}

SCENARIO(exchange_with_libc)
{
    Take *libc_free = NULL;
    find(dlopen("libc.so.6", RTLD_NOW), "free", &libc_free);
    libc_free(malloc(10));
    __libc_free(malloc(10));
    free(__libc_malloc(10));
}

/* A lookup in libc is what the loader does for a plug-in that is loaded with RTLD_DEEPBIND. */
SCENARIO(libc_symbols_are_redirected)
{
    void *const libc = dlopen("libc.so.6", RTLD_NOW);
    for (; *arguments != NULL; arguments++)
        assert(dlsym(libc, *arguments) == dlsym(RTLD_DEFAULT, *arguments));
}

SCENARIO(call_popen)
{
    assert(pclose(popen("exit", "r")) == 0); // NOLINT(cert-env33-c)
}

SCENARIO(use_only_malloc)
{
    free(malloc(10));
}

/* Makes mmrun call each of the memory functions in wrappers.c. The program itself calls only
 * mmap. */
SCENARIO(map_memory)
{
    free(calloc(1, 100000));
    free(realloc(malloc(20 << 20), 40 << 20));
    assert(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

SCENARIO(look_up_entry_point)
{
    free(make_in(RTLD_DEFAULT));
}

#ifdef CALL_ENTRY_POINT
Make make;
SCENARIO(call_entry_point)
{
    free(make());
}
#endif

/* Each plug-in in turn leaks a block and is unloaded. The next is likely to get its addresses. */
SCENARIO(leak_in_plugins)
{
    for (; *arguments != NULL; arguments++) {
        void *const library = dlopen(*arguments, RTLD_NOW);
        make_in(library);
        dlclose(library);
    }
    assert(chdir("/") == 0);
}
