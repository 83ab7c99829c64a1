/* Linked into a --coverage build of mmrun, with the linker's --wrap. It saves gcov's counts at the
 * very end of a process, however the process ends. gcov's own destructor does not run at an abort
 * or an exec, and it runs before mmrun's checks at exit. */
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

void __gcov_dump(void);
void __gcov_reset(void);
void __wrap___gcov_exit(void);
__typeof__(abort) __real_abort, __wrap_abort;
__typeof__(execvp) __real_execvp, __wrap_execvp;
__typeof__(on_exit) __real_on_exit, __wrap_on_exit;
long __real_syscall(long number, ...);
long __wrap_syscall(long number, long first, long second, long third, long fourth, long fifth,
                    long sixth);

static void (*last_handler)(int, void *);

/* gcov allocates. If mmrun's heap is unusable, saving fails and ends the process, which calls this
 * function again. Saving is also unsafe in a signal handler or while other threads run, so those
 * tests turn it off. */
static void save(void)
{
    static bool saving;
    if (saving || getenv("SAVE_NO_COVERAGE") != NULL)
        return;
    saving = true;
    __gcov_dump();
    __gcov_reset();
    saving = false;
}

void __wrap___gcov_exit(void)
{
    if (last_handler == NULL)
        save();
}

static void handle_then_save(int status, void *argument)
{
    last_handler(status, argument);
    save();
}

int __wrap_on_exit(void (*handler)(int, void *), void *argument)
{
    last_handler = handler;
    return __real_on_exit(handle_then_save, argument);
}

void __wrap_abort(void)
{
    save();
    __real_abort();
}

int __wrap_execvp(const char *file, char *const argv[])
{
    save();
    return __real_execvp(file, argv);
}

long __wrap_syscall(long number, long first, long second, long third, long fourth, long fifth,
                    long sixth)
{
    if (number == SYS_exit_group)
        save();
    return __real_syscall(number, first, second, third, fourth, fifth, sixth);
}
