/* The runtime's cleanup hooks free data that running threads still need. So the hooks are called in
 * a forked copy of the process, which has only one thread. The other threads may have left libc's
 * data partly updated. If the hooks crash or hang because of that, the blocks are still counted. */
#include "leak_count.h"

#include <setjmp.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "blocks.h"
#include "guard.h"
#include "tools/mmrun/preload/report.h"
#include "tools/mmrun/preload/streams.h"

/* The hooks that glibc and libstdc++ provide for leak checkers. They free the libraries' caches and
 * buffers. */
void __libc_freeres(void);
__attribute__((weak)) void cxx_freeres(void) __asm__("_ZN9__gnu_cxx9__freeresEv");

enum { HOOK_SECONDS = 2 }; /* a timeout; the hooks normally take milliseconds */

static sigjmp_buf after_hooks;

static void abandon_hooks(int signal_number)
{
    (void)signal_number;
    siglongjmp(after_hooks, 1);
}

/* All other signals stay blocked. */
static void catch_crash_or_timeout(void)
{
    static const int signals[] = {SIGALRM, SIGSEGV, SIGBUS, SIGABRT};
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        sigaction(signals[i], &(struct sigaction){.sa_handler = abandon_hooks}, NULL);
        sigaddset(&caught, signals[i]);
    }
    sigprocmask(SIG_UNBLOCK, &caught, NULL);
    alarm(HOOK_SECONDS);
}

/* The hooks flush every stream. This discards buffered output, so that it is not written twice, and
 * releases the streams' locks. */
static void reset_streams(void)
{
    static max_align_t free_lock[2];
    closefrom(0);
    _IO_list_resetlock();
    for (FILE *stream = _IO_iter_begin(); stream != NULL; stream = _IO_iter_next(stream)) {
        stream->_lock = (void *)free_lock;
        __fpurge(stream);
    }
}

static _Noreturn void count_in_copy(LeakCount *counts, pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        end_process(EXIT_FAILURE);
    guard_stop_checking();
    if (sigsetjmp(after_hooks, true) == 0) {
        catch_crash_or_timeout();
        reset_streams();
        if (cxx_freeres != NULL)
            cxx_freeres();
        __libc_freeres();
        counts->runtime_is_freed = true;
    }
    block_interruptions();

    Block block;
    for (size_t cursor = 0; blocks_next_live(&cursor, &block);) {
        if (block.site < counts->site_count) { /* skips sites that the hooks added */
            counts->totals[block.site].bytes += block.size;
            counts->totals[block.site].blocks++;
        }
    }
    counts->is_complete = true;
    end_process(EXIT_SUCCESS);
}

LeakCount *leak_count_take(void)
{
    const uint32_t site_count = sites_in_use();
    LeakCount *const counts = mmap(NULL, sizeof *counts + site_count * sizeof(Total),
                                   PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (counts == MAP_FAILED)
        report_failure("cannot look for leaks: out of memory");
    counts->site_count = site_count;

    const Interruptions before = block_interruptions();
    const pid_t parent = getpid();
    const pid_t copy = _Fork(); /* fork would run the program's handlers, and wait for stdio */
    if (copy == 0)
        count_in_copy(counts, parent);
    if (copy > 0)
        waitpid(copy, NULL, 0);
    restore_interruptions(&before);
    if (!counts->is_complete)
        report_failure("cannot look for leaks: the process that counts them %s",
                       copy < 0 ? "could not be started" : "did not finish");
    return counts;
}
