/* One word names the holder, so that taking the lock and saying who has it are a single step. With
 * a mutex and a separate note, a signal handler could come between the two and wait for itself. */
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
    SPINS = 100,      /* it is held only briefly, so a thread looks this often before it sleeps */
};

static _Atomic uint32_t holder; /* 0 when free */

/* Unlike the kernel's id for the thread, this stays the same in the child of a fork. */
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
    const long result = syscall(SYS_futex, &holder, operation, value, limit);
    const bool in_time = result >= 0 || errno != ETIMEDOUT;
    errno = before;
    return in_time;
}

static bool change_holder(uint32_t from, uint32_t to)
{
    return atomic_compare_exchange_strong(&holder, &from, to);
}

Hold lock_take(bool impatient)
{
    const uint32_t self = thread_number();
    if ((holder & ~(uint32_t)HAS_SLEEPERS) == self)
        return LOCK_NOT_NEEDED;
    for (int spin = 0; spin < SPINS; spin++)
        if (holder == 0 && change_holder(0, self))
            return LOCK_TAKEN;

    /* A thread that has slept cannot tell whether others still do, and must suppose so. */
    while (!change_holder(0, self | HAS_SLEEPERS)) {
        const uint32_t seen = holder;
        if (seen != 0 && change_holder(seen, seen | HAS_SLEEPERS) &&
            !futex(FUTEX_WAIT_PRIVATE, seen | HAS_SLEEPERS,
                   impatient ? &(struct timespec){.tv_sec = 1} : NULL))
            return LOCK_GIVEN_UP;
    }
    return LOCK_TAKEN;
}

void lock_release(void)
{
    if (atomic_exchange(&holder, 0) & HAS_SLEEPERS)
        futex(FUTEX_WAKE_PRIVATE, 1, NULL);
}
