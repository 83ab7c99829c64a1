/* The one lock around mm.c and all of mmrun's tables. It costs nothing until a second thread
 * starts. Its holder may take it again, as a fork handler or a signal handler will. */
#ifndef MMRUN_LOCK_H
#define MMRUN_LOCK_H

#include <pthread.h>
#include <sys/single_threaded.h>

extern pthread_mutex_t lock_mutex;
extern _Thread_local unsigned lock_depth;

static inline void lock(void)
{
    if (!__libc_single_threaded && lock_depth++ == 0)
        pthread_mutex_lock(&lock_mutex);
}

static inline void unlock(void)
{
    if (lock_depth > 0 && --lock_depth == 0)
        pthread_mutex_unlock(&lock_mutex);
}

/* Holds the lock across each fork, so that no child gets a heap that was being changed. */
void lock_start(void);

#endif
