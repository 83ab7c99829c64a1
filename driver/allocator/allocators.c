#include "allocators.h"

#include <dlfcn.h>
#include <err.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/os/home.h"
#include "driver/os/util.h"

/* jemalloc's thread-local data fits in a running program only if the loader left room for it, and
 * the loader reads this setting only when a program starts. */
static void restart_with_room_for_peers(char **argv)
{
    const char *const tunables = getenv("GLIBC_TUNABLES");
    if (tunables != NULL && strstr(tunables, "optional_static_tls") != NULL)
        return;
    const bool others = tunables != NULL && *tunables != '\0';
    char *const wanted = must_format("glibc.rtld.optional_static_tls=65536%s%s", others ? ":" : "",
                                     others ? tunables : "");
    if (home_program() != NULL && setenv("GLIBC_TUNABLES", wanted, true) == 0)
        execv(home_program(), argv);
    free(wanted); /* most libraries load without the setting; any other gives an error */
}

/* The simulated heap keeps its pages between replays, so the peers are asked to keep theirs. */
static void keep_peers_warm(void)
{
    setenv("MALLOC_CONF", "dirty_decay_ms:-1,muzzy_decay_ms:-1", false);
    setenv("TCMALLOC_RELEASE_RATE", "0", false);
    setenv("MIMALLOC_PURGE_DELAY", "-1", false);
    setenv("MIMALLOC_PAGE_RESET", "0", false);
    setenv("MIMALLOC_ALLOW_DECOMMIT", "0", false);
}

/* Stores the address of one of the library's own functions in `*function`. dlsym alone is not
 * enough, because it would also find libc's function of that name. */
static bool find_function(void *library, const char *prefix, const char *name, void *function)
{
    char *const symbol = must_format("%s%s", prefix, name);
    void *const address = dlsym(library, symbol);
    free(symbol);
    Dl_info info;
    if (address == NULL || dladdr(address, &info) == 0 ||
        dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD) != library)
        return false;
    memcpy(function, &address, sizeof address); /* ISO C has no cast from data to code */
    return true;
}

static allocator_t load_peer(const char *path)
{
    static const char *const PREFIXES[] = {"mi_", "tc_", "je_", ""};
    void *const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL)
        errx(EXIT_TROUBLE, "cannot load %s: %s", path, dlerror());
    allocator_t peer = {0};
    for (size_t i = 0; i < sizeof PREFIXES / sizeof *PREFIXES; i++)
        if (find_function(library, PREFIXES[i], "malloc", &peer.allocate) &&
            find_function(library, PREFIXES[i], "free", &peer.release) &&
            find_function(library, PREFIXES[i], "realloc", &peer.resize))
            return peer;
    errx(EXIT_TROUBLE,
         "cannot use %s: it does not define malloc, free and realloc, either with those names or "
         "with the prefix mi_, tc_ or je_",
         path);
}

allocators_t allocators_load(const options_t *options)
{
    const size_t count = options->peers.count;
    allocators_t allocators = {
        .all = {[LIBC] = {.allocate = malloc, .release = free, .resize = realloc}},
        .count = FIRST_PEER + count,
    };
    if (count != 0) {
        keep_peers_warm();
        restart_with_room_for_peers(options->argv);
    }
    for (size_t i = 0; i < count; i++)
        allocators.all[FIRST_PEER + i] = load_peer(options->peers.items[i]);
    return allocators;
}

static const void *load(const char *library, const char *name)
{
    void *const loaded = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    return loaded != NULL ? dlsym(loaded, name) : NULL;
}

const struct mdriver_exports *allocators_open(const char *library)
{
    return library != NULL ? load(library, "mdriver_exports") : &mdriver_exports;
}

const struct mdriver_memlib *allocators_memlib(const char *library)
{
    return load(library, "mdriver_memlib");
}

allocator_t allocators_under_test(const char *library)
{
    const struct mdriver_exports *const exports = allocators_open(library);
    if (exports == NULL)
        errx(EXIT_TROUBLE, "cannot load the allocator: %s", dlerror());
    return (allocator_t){.allocate = exports->allocate,
                         .release = exports->release,
                         .resize = exports->resize,
                         .init = exports->init,
                         .check = exports->check};
}
