/* --record. Call these with the lock held, except for the last. */
#ifndef MMRUN_RECORD_H
#define MMRUN_RECORD_H

#include <stdbool.h>
#include <stddef.h>

/* Whether to call the three below. */
extern bool recording;

void record_allocate(const char *bytes, size_t size);
void record_reallocate(const char *old_bytes, const char *bytes, size_t size);
void record_free(const char *bytes);

/* Starts if the settings ask this process to. After an exec, the trace goes on where it was. */
void record_start(void);

/* Stops, if it was recording, and trims the file. */
void record_finish(void);

/* The descriptor that this process records through, if it is in this range; or -1. */
int record_descriptor(unsigned first, unsigned last);

#endif
