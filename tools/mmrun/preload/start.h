/* Initializes the library. Other libraries' constructors may allocate before our constructor runs,
 * so the first allocation also calls start_library. */
#ifndef MMRUN_START_H
#define MMRUN_START_H

#include <stdbool.h>

extern bool library_started;

/* Later calls do nothing. It needs no lock: creating a thread allocates, so the first call always
 * comes before a second thread exists. */
void start_library(void);

#endif
