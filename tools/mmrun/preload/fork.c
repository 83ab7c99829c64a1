/* A thread may allocate while it holds any other lock, so fork must take our lock last, as glibc
 * does with its own malloc locks. Other fork handlers also take locks. Prepare handlers run in
 * reverse order of registration, so ours is registered first.
 *
 * After all handlers, fork locks three lists. To avoid a deadlock, no other thread may hold one of
 * those locks by then:
 *   - The list of streams. Our handler takes its lock before our own.
 *   - The list of popen's streams, since glibc 2.41. Its lock is private to glibc, so our popen
 *     holds the lock of the list of streams instead.
 *   - The list of fork handlers, since glibc 2.36. Its lock is also private, so our handler and
 *     __register_atfork both take `registering` instead. */
#include "fork.h"

#include <gnu/libc-version.h>
#include <pthread.h>
#include <string.h>

#include "linkage.h"
#include "lock.h"
#include "start.h"
#include "streams.h"

/* pthread_atfork calls this function. */
REPLACEMENT int __register_atfork(Function *prepare, Function *parent, Function *child,
                                  void *library);

static pthread_mutex_t registering = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool has_threads;
static _Thread_local LockResult lock_result;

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
    lock_result = lock();
}

static void resume(Function *release_streams)
{
    unlock(lock_result);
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
    /* Before glibc 2.36, fork locks the handler list before it runs the handlers. Taking
     * `registering` here would then reverse the lock order. */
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
