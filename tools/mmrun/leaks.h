/* --leaks. */
#ifndef MMRUN_LEAKS_H
#define MMRUN_LEAKS_H

/* Lists the blocks that are still live, by site. Call it as the process ends, without the lock. */
void leaks_report(void);

#endif
