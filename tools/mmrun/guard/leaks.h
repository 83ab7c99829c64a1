/* --leaks. Call these as the process ends. */
#ifndef MMRUN_LEAKS_H
#define MMRUN_LEAKS_H

#include "census.h"

/* Lists the blocks of a census by site. Call it without the lock. */
void leaks_report(Census *census);

#endif
