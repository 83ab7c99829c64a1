/* The report of --leaks, printed as the process ends. */
#ifndef MMRUN_LEAKS_H
#define MMRUN_LEAKS_H

#include "leak_count.h"

/* Lists the blocks that were counted by site. Call it without the lock. */
void leaks_report(LeakCount *counts);

#endif
