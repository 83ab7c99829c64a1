/* Prints progress messages while the driver is running. */
#ifndef DRIVER_PROGRESS_H
#define DRIVER_PROGRESS_H

#include "driver/options.h"

void progress_trace(const options_t *options, const char *path);

/* These update a single line on standard error, and only if that is a terminal. */
void progress_batch(size_t done, size_t count, const char *next); /* NULL clears the line */
void progress_shrink(size_t requests, size_t attempts);
void progress_clear(void);

#endif
