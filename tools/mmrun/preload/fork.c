/* A thread may allocate while it holds any other lock, so a fork must take ours last, as glibc does
 * its own. Other fork handlers take locks, but they prepare in reverse, so ours is registered
 * first. After all handlers, fork takes the locks of three lists. No other thread may hold one by
 * then:
 *   - the streams. Our handler takes that lock before ours;
 *   - popen's streams, since glibc 2.41. That lock is private, so popen runs with the first held;
 *   - the fork handlers, since glibc 2.36. That is private too, so `registering` stands for it. */
#include "fork.h"

#include <gnu/libc-version.h>
#include <pthread.h>
#include <string.h>

#include "linkage.h"
#include "lock.h"
#include "start.h"
#include "streams.h"

/* What pthread_atfork calls. */
REPLACEMENT int __register_atfork(Function *prepare, Function *parent, Function *child,
                                  void *library);

static pthread_mutex_t registering = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool has_threads;
static _Thread_local Hold hold;

/* The functions that ours wrap. They are looked up before libc's symbols are redirected to ours. */
static __typeof__(__register_atfork) *next_register_atfork;
static __typeof__(popen) *next_popen;

/* mm_init may call a wrapper before fork_start has run, so the wrappers call this too. */
static void find_next_functions(void)
{
    if (next_popen != NULL)
        return;
    next_register_atfork = NEXT(__register_atfork);
    next_popen = NEXT(popen);
}

static void before_fork(void)
{
    has_threads = !__libc_single_threaded;
    if (has_threads) {
        pthread_mutex_lock(&registering);
        _IO_list_lock();
    }
    hold = lock();
}

static void resume(Function *release_streams)
{
    unlock(hold);
    if (has_threads) {
        release_streams();
        pthread_mutex_unlock(&registering);
    }
}

static void resume_parent(void)
{
    resume(_IO_list_unlock);
}

static void resume_child(void)
{
    resume(_IO_list_resetlock);
}

void fork_start(void)
{
    find_next_functions();
    next_register_atfork(before_fork, resume_parent, resume_child, NULL);
}

int __register_atfork(Function *prepare, Function *parent, Function *child, void *library)
{
    start_library();
    find_next_functions();
    /* An older fork takes the list's lock before the handlers, so ours would be out of order. */
    const bool needs_lock =
        !__libc_single_threaded && strverscmp(gnu_get_libc_version(), "2.36") >= 0;
    if (needs_lock)
        pthread_mutex_lock(&registering);
    const int error = next_register_atfork(prepare, parent, child, library);
    if (needs_lock)
        pthread_mutex_unlock(&registering);
    return error;
}

REPLACEMENT FILE *popen(const char *command, const char *mode)
{
    find_next_functions();
    _IO_list_lock();
    FILE *const stream = next_popen(command, mode);
    _IO_list_unlock();
    return stream;
}
