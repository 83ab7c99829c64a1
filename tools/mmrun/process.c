/* What the library does when a program starts, and when it ends. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "guard.h"
#include "leaks.h"
#include "linkage.h"
#include "lock.h"
#include "record.h"
#include "report.h"
#include "settings.h"

static pid_t heap_owner; /* a child of vfork or clone has only borrowed the heap and the lock */
static bool is_forked;   /* then most of its blocks are its parent's, and no leaks of its own */

static void note_fork(void)
{
    heap_owner = getpid();
    is_forked = true;
}

static void finish(void)
{
    if (getpid() != heap_owner)
        return;
    guard_check_all();
    lock();
    record_finish();
    unlock();
    if (settings.leaks && !is_forked)
        leaks_report();
}

static void finish_at_exit(int status, void *unused)
{
    (void)status;
    (void)unused;
    fcloseall(); /* exit would flush next anyway; this way a report comes after the output */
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

__attribute__((constructor)) static void start(void)
{
    guard_start();
    if (linkage_is_overridden("malloc"))
        report_failure("cannot check this program: it has a malloc of its own");
    heap_owner = getpid();
    pthread_atfork(NULL, NULL, note_fork);
    /* Handlers run last first, so this follows the program's own and every library's destructors.
     * One from atexit would run early, with this library's. */
    on_exit(finish_at_exit, NULL);
}
