/* During exit, the program's other threads are still running, and _exit may be called from a signal
 * handler. So every wait for a lock here has a timeout, unless libc's exit would wait for that lock
 * too. */
#include "exit.h"

#include <pthread.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

#include "guard.h"
#include "leaks.h"
#include "record.h"
#include "tools/mmrun/preload/linkage.h"
#include "tools/mmrun/preload/lock.h"
#include "tools/mmrun/preload/report.h"
#include "tools/mmrun/preload/streams.h"
#include "tools/mmrun/settings.h"

/* A child of vfork or clone shares the heap and the lock, but is not the owner. */
static pid_t heap_owner;
static bool is_forked; /* a forked child inherits its parent's blocks, so it reports no leaks */
static bool is_finishing;

static void note_fork(void)
{
    heap_owner = getpid();
    is_forked = true;
}

static void finish(void)
{
    if (getpid() != heap_owner)
        return;
    const LockResult lock_result = lock_take(true);
    if (lock_result == LOCK_TIMED_OUT) {
        if (settings.leaks && !is_forked)
            report("cannot look for leaks: another thread held the allocator's lock for more than "
                   "a second");
        return;
    }
    if (is_finishing) {
        unlock(lock_result);
        return;
    }
    is_finishing = true;
    guard_check_all();
    record_finish();
    LeakCount *const counts = settings.leaks && !is_forked ? leak_count_take() : NULL;
    unlock(lock_result);
    if (counts != NULL)
        leaks_report(counts);
    guard_stop_checking();
}

/* exit would flush the streams later. Flushing them now puts the program's output before the
 * report. */
static void flush_idle_streams(void)
{
    _IO_list_lock();
    for (FILE *stream = _IO_iter_begin(); stream != NULL; stream = _IO_iter_next(stream)) {
        if (ftrylockfile(stream) != 0)
            continue;
        if (__fpending(stream) > 0)
            fflush_unlocked(stream);
        funlockfile(stream);
    }
    _IO_list_unlock();
}

static void finish_at_exit(int status, void *unused)
{
    (void)status;
    (void)unused;
    flush_idle_streams();
    finish();
}

REPLACEMENT void _exit(int status)
{
    finish();
    end_process(status);
}

REPLACEMENT void _Exit(int status)
{
    _exit(status);
}

void exit_start(void)
{
    heap_owner = getpid();
    pthread_atfork(NULL, NULL, note_fork);
}

/* Exit handlers run in reverse order of registration, so this handler runs after the program's
 * handlers and after every library's destructors. A handler from atexit would run too early,
 * together with this library's destructors. The first malloc cannot register the handler, because
 * that malloc may be called from inside atexit. */
__attribute__((constructor)) static void register_handler(void)
{
    on_exit(finish_at_exit, NULL);
    at_quick_exit(finish);
}
