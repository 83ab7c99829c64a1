/* Holds the lock across each fork, so that no child gets a heap that was being changed. */
#ifndef MMRUN_FORK_H
#define MMRUN_FORK_H

/* Call it before any other fork handler is registered, and before libc's symbols are redirected.
 */
void fork_start(void);

#endif
