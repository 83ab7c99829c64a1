/* The kernel's address sanitizer needs no runtime, and can be told to call a function in place of
 * each check. kit/relay.c supplies those functions. */
#include "hooks.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "driver/host/process.h"
#include "driver/host/scratch.h"
#include "driver/subject/compile.h"
#include "driver/subject/compiler.h"
#include "driver/subject/embedded.h"

/* Older versions of addr2line cannot read clang's DWARF 5. */
#define HOOKED "-gdwarf-4\n-fsanitize=kernel-address\n-fno-builtin\n-U_FORTIFY_SOURCE\n"

static const char *const FLAGS[BUILD_KINDS] = {
    [BUILD_COUNTED] = HOOKED "-O0\n-finstrument-functions",
    [BUILD_WATCHED] = HOOKED "-O0\n-finstrument-functions\n-fsanitize-coverage=trace-pc",
    [BUILD_WATCHED_FAST] = HOOKED "-O2\n-fsanitize-coverage=trace-pc",
    [BUILD_UNOPTIMISED] = "-O0",
    [BUILD_ALIASING] = "-fno-strict-aliasing",
};

/* clang's come first, since gcc refuses them, whereas clang would ignore gcc's. */
static const char *const DIALECTS[] = {
    "-mllvm\n-asan-instrumentation-with-call-threshold=0\n-mllvm\n-asan-stack=0\n"
    "-mllvm\n-asan-globals=0\n-mllvm\n-asan-opt-same-temp=0",
    "--param=asan-instrumentation-with-call-threshold=0\n--param=asan-stack=0\n--param=asan-"
    "globals=0",
};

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

/* It is compiled apart, as it must get no hooks itself. */
static const char *relay_object(void)
{
    static char *object;
    if (object != NULL)
        return object;
    object = scratch_path("relay.o");
    list_t command = compiler_command();
    list_add_lines(&command, "-O1\n-fPIC\n-fno-builtin\n-c\n-o");
    list_add(&command, object);
    list_take(&command, embedded_kit_path("relay.c"));
    char *output = NULL;
    process_run(&command, &output); /* if it fails, so does the link */
    free(output);
    list_free(&command);
    return object;
}

static char *compile(const subject_t *subject, build_t build, const char *dialect)
{
    list_t flags = {0};
    list_add_lines(&flags, FLAGS[build]);
    if (dialect != NULL) {
        list_add_lines(&flags, dialect);
        list_add(&flags, relay_object());
    }
    char *errors = NULL;
    char *const library = subject_compile(subject, (const char *const *)flags.items, &errors);
    free(errors);
    list_free(&flags);
    return library;
}

const char *hooks_library(const subject_t *subject, build_t build)
{
    static char *libraries[BUILD_KINDS];
    static bool tried[BUILD_KINDS];
    for (size_t i = 0; !tried[build] && libraries[build] == NULL && i < 2; i++)
        libraries[build] = compile(subject, build, build < BUILD_UNOPTIMISED ? DIALECTS[i] : NULL);
    tried[build] = true;
    return libraries[build];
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

/* A return address may belong to the next line already. */
site_t hooks_site(const void *pc)
{
    return pc != NULL ? hooks_function(pc) - 1 : 0;
}
