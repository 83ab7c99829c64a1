/* A sanitizer makes the compiler put a call before each access. The build is linked without that
 * sanitizer's runtime, and relay/relay.c supplies the functions. */
#include "hooks.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "driver/os/home.h"
#include "driver/os/process.h"
#include "driver/os/scratch.h"

/* Older versions of addr2line cannot read clang's DWARF 5. */
#define HOOKED "-gdwarf-4\n-fno-sanitize=all\n-fno-builtin\n-U_FORTIFY_SOURCE\n"

static const char *const FLAGS[VARIANTS] = {
    [VARIANT_COUNTED] = HOOKED "-O0\n-finstrument-functions",
    [VARIANT_INSTRUMENTED] = HOOKED "-O0\n-finstrument-functions\n-fsanitize-coverage=trace-pc",
    [VARIANT_INSTRUMENTED_FAST] = HOOKED "-O2\n-fsanitize-coverage=trace-pc",
    [VARIANT_UNOPTIMISED] = "-O0",
    [VARIANT_ALIASING] = "-fno-strict-aliasing",
};

/* The flags that make each compiler insert a call at every access, and nothing else. They differ
 * because gcc's address sanitizer skips a word that was just accessed, and clang has no thread
 * sanitizer for 32-bit. */
static const char CLANG_FLAGS[] = "-fsanitize=kernel-address\n"
                                  "-mllvm\n-asan-instrumentation-with-call-threshold=0\n"
                                  "-mllvm\n-asan-stack=0\n-mllvm\n-asan-globals=0\n"
                                  "-mllvm\n-asan-opt=0";
static const char GCC_FLAGS[] = "-fsanitize=thread";

enum { LARGEST_LIBRARY = 1 << 20 }; /* including its globals */

hooks_t mdriver_hooks;

static uintptr_t library_base;

void *mdriver_memmove(void *to, const void *from, size_t size)
{
    return memmove(to, from, size);
}

void *mdriver_memset(void *to, int byte, size_t size)
{
    return memset(to, byte, size);
}

/* relay.c is compiled separately, because it must not be instrumented itself. */
static const char *relay_object(compiler_t compiler)
{
    static char *object;
    if (object != NULL)
        return object;
    object = scratch_path("relay.o");
    list_t command = compiler_command(compiler);
    list_add_each(&command, "-O1", "-fPIC", "-fno-builtin", "-c", "-o", object, NULL);
    list_take(&command, home_file("driver/diagnose/relay/relay.c"));
    process_run(&command, NULL); /* if it fails, so does the link */
    return object;
}

static char *compile_variant(build_t *build, variant_t variant)
{
    free(compile_survey(build)); /* this may change build->compiler */
    list_t flags = {0};
    list_add_lines(&flags, FLAGS[variant]);
    const bool hooked = variant < VARIANT_UNOPTIMISED;
    if (hooked)
        list_add_lines(&flags, build->is_clang ? CLANG_FLAGS : GCC_FLAGS);
    char *messages = NULL;
    char *const object = scratch_path("mm.o");
    char *library = NULL;
    if (compile_object(build, &flags, object, &messages))
        library = compile_link(build, object, hooked ? relay_object(build->compiler) : NULL);
    free(object);
    free(messages);
    list_free(&flags);
    return library;
}

const char *hooks_library(build_t *build, variant_t variant)
{
    static char *libraries[VARIANTS];
    static bool tried[VARIANTS];
    if (!tried[variant] && scratch_problem() == NULL)
        libraries[variant] = compile_variant(build, variant);
    tried[variant] = true;
    return libraries[variant];
}

void hooks_attach(const plan_t *plan, const hooks_t *hooks)
{
    void *function = NULL; /* ISO C has no cast from code to data */
    memcpy(&function, &plan->allocators.all[MM].init, sizeof function);
    Dl_info library = {0};
    dladdr(function, &library);
    library_base = (uintptr_t)library.dli_fbase;
    mdriver_hooks = *hooks;
}

site_t hooks_function(const void *function)
{
    return (site_t)((uintptr_t)function - library_base);
}

/* Subtracts 1, because a return address may already belong to the next source line. */
site_t hooks_site(const void *pc)
{
    return pc != NULL ? hooks_function(pc) - 1 : 0;
}

bool hooks_is_global(const void *at)
{
    return (uintptr_t)at - library_base < LARGEST_LIBRARY;
}
