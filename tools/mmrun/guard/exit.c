/* The program's other threads still run, and _exit may come from a signal handler. So nothing here
 * waits for a lock without limit, unless libc's exit would wait for it too. */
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

static pid_t heap_owner; /* a child of vfork or clone has only borrowed the heap and the lock */
static bool is_forked;   /* then most of its blocks are its parent's, and no leaks of its own */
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
    const Hold hold = lock_take(true);
    if (hold == LOCK_GIVEN_UP) {
        if (settings.leaks && !is_forked)
            report("cannot look for leaks: another thread held the allocator's lock for more than "
                   "a second");
        return;
    }
    if (is_finishing) {
        unlock(hold);
        return;
    }
    is_finishing = true;
    guard_check_all();
    record_finish();
    LeakCount *const counts = settings.leaks && !is_forked ? leak_count_take() : NULL;
    unlock(hold);
    if (counts != NULL)
        leaks_report(counts);
    guard_stand_down();
}

/* exit would flush next anyway; this way a report comes after the output. */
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

/* Handlers run last first, so this follows the program's own and every library's destructors. One
 * from atexit would run early, with this library's. It cannot be registered by the first malloc,
 * which may come from atexit itself. */
__attribute__((constructor)) static void register_handler(void)
{
    on_exit(finish_at_exit, NULL);
    at_quick_exit(finish);
}
