/* Holds the lock during each fork, so that a child never gets a heap that is partly updated. */
#ifndef MMRUN_FORK_H
#define MMRUN_FORK_H

/* Call it before any other fork handler is registered, and before libc's symbols are redirected. */
void fork_start(void);

#endif
