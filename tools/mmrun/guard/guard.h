/* The guard is the mode of serve.h that checks each call. These are the functions that it needs at
 * exit. */
#ifndef MMRUN_GUARD_H
#define MMRUN_GUARD_H

/* Stops the program if a redzone of any live block has changed. Call it with the lock held. */
void guard_check_all(void);

/* After this call, free only marks a block as freed, and reports no errors. This is for libc's
 * cleanup at exit, which frees memory that other threads may be using. */
void guard_stop_checking(void);

#endif
