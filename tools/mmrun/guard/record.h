/* The implementation of --record. Call all but record_descriptor with the lock held. */
#ifndef MMRUN_RECORD_H
#define MMRUN_RECORD_H

#include <stdbool.h>
#include <stddef.h>

/* Call the next three functions only if this is true. */
extern bool recording;

void record_allocate(const char *bytes, size_t size);
void record_reallocate(const char *old_bytes, const char *bytes, size_t size);
void record_free(const char *bytes);

/* Starts recording if the settings ask for it in this process. After an exec, it appends to the
 * trace. */
void record_start(void);

/* Stops any recording, and removes the blank lines from the end of the file. */
void record_finish(void);

/* Returns the trace's descriptor if this process is recording and the descriptor is in this range.
 * Otherwise returns -1. */
int record_descriptor(unsigned first, unsigned last);

#endif
