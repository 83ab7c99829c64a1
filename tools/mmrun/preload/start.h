/* Starting the library. Other libraries' constructors run before ours, so the first call may. */
#ifndef MMRUN_START_H
#define MMRUN_START_H

#include <stdbool.h>

extern bool library_started;

/* Does nothing the second time. There is one thread: starting another allocates. */
void start_library(void);

#endif
