/* --plain checks nothing, so it has no reason to stop a child program that has another allocator.
 * But two allocators cannot share a process, and the loader has already bound the child's calls to
 * this library. So such a child is executed again without this library.
 *
 * The library is linked with -z initfirst, so this code runs before the child's code and before the
 * constructors of libc and any sanitizer. Until the exec, it must not call any function that a
 * sanitizer wraps. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/mmrun/environment.h"
#include "tools/mmrun/preload/other_allocators.h"

enum { FIRST_PRIORITY = 101 }; /* lower numbers are reserved for the compiler */

static bool is_child(void)
{
    const char *const first = environment_value(PROGRAM_VARIABLE);
    const char *const path =
        (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    return first == NULL || !is_same_text(path, first);
}

/* Returns only on failure. */
static void execute_without_library(char **argv)
{
    static const char self[] = "/proc/self/exe";
    static char path[PATH_MAX];
    if (getauxval(AT_BASE) == 0)
        return; /* the loader was run as a command, and has taken its options out of argv */
    if (!environment_drop_libraries())
        return;
    /* The process gets its name from the path, so try the real path first. /proc/self/exe itself is
     * for a file that has been deleted. */
    if (syscall(SYS_readlinkat, (long)AT_FDCWD, self, path, sizeof path - 1) > 0)
        syscall(SYS_execve, path, argv, environ);
    syscall(SYS_execve, self, argv, environ);
}

/* Also sets two of libc's variables, because start_library needs them before libc sets them. */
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
