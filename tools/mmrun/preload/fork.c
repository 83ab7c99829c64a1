/* A thread may allocate while it holds any other lock, so a fork must take ours last, as glibc does
 * its own. Two kinds of lock would come later:
 *   - those that other fork handlers take. Handlers prepare in reverse, so ours is registered
 * first;
 *   - that of the list of streams, which fork takes after all handlers. So ours takes it before. */
#include "fork.h"

#include "linkage.h"
#include "lock.h"
#include "start.h"
#include "streams.h"

/* What pthread_atfork calls. */
REPLACEMENT int __register_atfork(Function *prepare, Function *parent, Function *child,
                                  void *library);

static _Thread_local bool has_streams;
static _Thread_local Hold hold;

static void before_fork(void)
{
    has_streams = !__libc_single_threaded;
    if (has_streams)
        _IO_list_lock();
    hold = lock();
}

static void resume_parent(void)
{
    unlock(hold);
    if (has_streams)
        _IO_list_unlock();
}

static void resume_child(void)
{
    unlock(hold);
    if (has_streams)
        _IO_list_resetlock();
}

void fork_start(void)
{
    NEXT(__register_atfork)(before_fork, resume_parent, resume_child, NULL);
}

int __register_atfork(Function *prepare, Function *parent, Function *child, void *library)
{
    start_library();
    return NEXT(__register_atfork)(prepare, parent, child, library);
}
