/* --plain checks nothing, so it has no reason to stop a child program that has another allocator.
 * But the two cannot share a process, and the loader has already bound calls to this library. So
 * such a child is executed again without it.
 *
 * The library is linked with -z initfirst, so none of the child's code has run yet. Nor has libc's
 * constructor, or a sanitizer's: until the exec, call nothing that a sanitizer wraps. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/mmrun/environment.h"
#include "tools/mmrun/preload/rivals.h"

enum { FIRST_PRIORITY = 101 }; /* lower numbers are the compiler's */

static bool is_child(void)
{
    const char *const first = environment_value(PROGRAM_VARIABLE);
    const char *const path =
        (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    return first == NULL || !is_same_text(path, first);
}

/* Returns only if it cannot. */
static void execute_without_library(char **argv)
{
    static const char self[] = "/proc/self/exe";
    static char path[PATH_MAX];
    if (getauxval(AT_BASE) == 0)
        return; /* the loader was run as a command, and has taken its options out of argv */
    if (!environment_drop_libraries())
        return;
    /* The process is named after the path, so the link is only for a file that has no other. */
    if (syscall(SYS_readlinkat, (long)AT_FDCWD, self, path, sizeof path - 1) > 0)
        syscall(SYS_execve, path, argv, environ);
    syscall(SYS_execve, self, argv, environ);
}

/* It also sets two variables that libc will set, because start_library needs them sooner. */
__attribute__((constructor(FIRST_PRIORITY))) static void before_start(int argc, char **argv,
                                                                      char **envp)
{
    if (environ == NULL)
        environ = envp;
    if (has_other_malloc() && is_child())
        execute_without_library(argv);
    if (argc > 0)
        program_invocation_short_name = basename(argv[0]);
}
