/* Turns return addresses into functions and lines, without allocating. */
#ifndef MMRUN_SYMBOLS_H
#define MMRUN_SYMBOLS_H

#include "sites.h"

/* Prints a line for each frame, up to and including main. The first line begins with `label`. */
void symbols_report(const char *label, const Backtrace *backtrace);

/* Ends the processes that symbols_report started. */
void symbols_finish(void);

#endif
