/* The single lock that protects mm.c and all of mmrun's tables. It is skipped until a second thread
 * starts. The thread that holds it may take it again, which happens in signal handlers. */
#ifndef MMRUN_LOCK_H
#define MMRUN_LOCK_H

#include <stdbool.h>
#include <sys/single_threaded.h>

typedef enum {
    LOCK_NOT_NEEDED, /* there is one thread, or this one holds it already */
    LOCK_TAKEN,
    LOCK_TIMED_OUT, /* only if there was a time limit */
} LockResult;

/* If `with_timeout` is true, it fails after waiting for about a second. A signal handler may have
 * stopped the owner permanently. */
LockResult lock_take(bool with_timeout);
void lock_release(void);

static inline LockResult lock(void)
{
    return __libc_single_threaded ? LOCK_NOT_NEEDED : lock_take(false);
}

static inline void unlock(LockResult lock_result)
{
    if (lock_result == LOCK_TAKEN)
        lock_release();
}

#endif
