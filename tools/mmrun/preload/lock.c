/* The lock is one word that holds the owner's thread number, so taking the lock and recording the
 * owner are one atomic step. With a mutex and a separate owner field, a signal handler could run
 * between the two steps and deadlock with its own thread. */
#include "lock.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    HAS_SLEEPERS = 1, /* the word's low bit; threads' numbers are even */
    SPINS = 100, /* the lock is held briefly, so a thread tries this many times before sleeping */
};

static _Atomic uint32_t owner; /* 0 when free */

/* Unlike the kernel's thread id, this number stays the same in the child of a fork. */
static uint32_t thread_number(void)
{
    static _Atomic uint32_t last;
    static _Thread_local uint32_t number;
    while (number == 0)
        number = atomic_fetch_add(&last, 2);
    return number;
}

/* Returns false if the time ran out. */
static bool futex(int operation, uint32_t value, const struct timespec *limit)
{
    const int before = errno;
    const long result = syscall(SYS_futex, &owner, operation, value, limit);
    const bool in_time = result >= 0 || errno != ETIMEDOUT;
    errno = before;
    return in_time;
}

static bool change_owner(uint32_t from, uint32_t to)
{
    return atomic_compare_exchange_strong(&owner, &from, to);
}

LockResult lock_take(bool with_timeout)
{
    const uint32_t self = thread_number();
    if ((owner & ~(uint32_t)HAS_SLEEPERS) == self)
        return LOCK_NOT_NEEDED;
    for (int spin = 0; spin < SPINS; spin++)
        if (owner == 0 && change_owner(0, self))
            return LOCK_TAKEN;

    /* A thread that has slept cannot know whether other threads are still sleeping, so it sets the
     * flag. */
    while (!change_owner(0, self | HAS_SLEEPERS)) {
        const uint32_t seen = owner;
        if (seen != 0 && change_owner(seen, seen | HAS_SLEEPERS) &&
            !futex(FUTEX_WAIT_PRIVATE, seen | HAS_SLEEPERS,
                   with_timeout ? &(struct timespec){.tv_sec = 1} : NULL))
            return LOCK_TIMED_OUT;
    }
    return LOCK_TAKEN;
}

void lock_release(void)
{
    if (atomic_exchange(&owner, 0) & HAS_SLEEPERS)
        futex(FUTEX_WAKE_PRIVATE, 1, NULL);
}
