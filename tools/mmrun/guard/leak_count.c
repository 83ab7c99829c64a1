/* The runtime's hooks would pull libc from under any thread that still runs, so they are called in
 * a copy of the process, which has one thread. The others may have been in the middle of anything.
 * If the hooks crash or hang on what they left, the count is taken all the same. */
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

/* The hooks that glibc and libstdc++ keep for leak checkers: they free their caches and buffers. */
void __libc_freeres(void);
__attribute__((weak)) void cxx_freeres(void) __asm__("_ZN9__gnu_cxx9__freeresEv");

enum { HOOK_SECONDS = 2 }; /* they need milliseconds */

static sigjmp_buf after_hooks;

static void abandon_hooks(int signal_number)
{
    (void)signal_number;
    siglongjmp(after_hooks, 1);
}

/* All other signals stay blocked. */
static void catch_mishaps(void)
{
    static const int mishaps[] = {SIGALRM, SIGSEGV, SIGBUS, SIGABRT};
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < sizeof mishaps / sizeof *mishaps; i++) {
        sigaction(mishaps[i], &(struct sigaction){.sa_handler = abandon_hooks}, NULL);
        sigaddset(&caught, mishaps[i]);
    }
    sigprocmask(SIG_UNBLOCK, &caught, NULL);
    alarm(HOOK_SECONDS);
}

/* The hooks flush every stream. They must find nothing to write, and no lock held. */
static void disarm_streams(void)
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
    guard_stand_down();
    if (sigsetjmp(after_hooks, true) == 0) {
        catch_mishaps();
        disarm_streams();
        if (cxx_freeres != NULL)
            cxx_freeres();
        __libc_freeres();
        counts->runtime_is_freed = true;
    }
    hold_interruptions();

    Block block;
    for (size_t cursor = 0; blocks_next_live(&cursor, &block);) {
        if (block.site < counts->site_count) { /* not one that the hooks made */
            counts->tallies[block.site].bytes += block.size;
            counts->tallies[block.site].blocks++;
        }
    }
    counts->is_complete = true;
    end_process(EXIT_SUCCESS);
}

LeakCount *leak_count_take(void)
{
    const uint32_t site_count = sites_in_use();
    LeakCount *const counts = mmap(NULL, sizeof *counts + site_count * sizeof(Tally),
                                   PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (counts == MAP_FAILED)
        report_failure("cannot look for leaks: out of memory");
    counts->site_count = site_count;

    const Interruptions before = hold_interruptions();
    const pid_t parent = getpid();
    const pid_t copy = _Fork(); /* fork would run the program's handlers, and wait for stdio */
    if (copy == 0)
        count_in_copy(counts, parent);
    if (copy > 0)
        waitpid(copy, NULL, 0);
    allow_interruptions(&before);
    if (!counts->is_complete)
        report_failure("cannot look for leaks: the process that counts them %s",
                       copy < 0 ? "could not be started" : "did not finish");
    return counts;
}
