/* The guard: the mode of serve.h that checks each call. This is what it adds for the exit. */
#ifndef MMRUN_GUARD_H
#define MMRUN_GUARD_H

/* Stops the program unless every live block's markers are intact. Call it with the lock held. */
void guard_check_all(void);

/* From now on a free is only noted, and never reported. For when libc tidies up at the end, which
 * it does without regard for what other threads were doing. */
void guard_stand_down(void);

#endif
