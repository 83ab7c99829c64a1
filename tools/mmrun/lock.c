/* The lock's state. */
#include "lock.h"

/* Held only briefly, so a thread that finds it taken spins a little before it sleeps. */
pthread_mutex_t lock_mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
_Thread_local unsigned lock_depth;

void lock_start(void)
{
    pthread_atfork(lock, unlock, unlock);
}
