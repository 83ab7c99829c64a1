/* The one lock around mm.c and all of mmrun's tables. It costs nothing until a second thread
 * starts. Its holder may take it again, as a signal handler will. */
#ifndef MMRUN_LOCK_H
#define MMRUN_LOCK_H

#include <stdbool.h>
#include <sys/single_threaded.h>

typedef enum {
    LOCK_NOT_NEEDED, /* there is one thread, or this one holds it already */
    LOCK_TAKEN,
    LOCK_GIVEN_UP, /* only if there was a time limit */
} Hold;

/* With `impatient`, it gives up after a second or so: a signal handler may have stopped the holder
 * for good. */
Hold lock_take(bool impatient);
void lock_release(void);

static inline Hold lock(void)
{
    return __libc_single_threaded ? LOCK_NOT_NEEDED : lock_take(false);
}

static inline void unlock(Hold hold)
{
    if (hold == LOCK_TAKEN)
        lock_release();
}

#endif
