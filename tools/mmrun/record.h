/* --record. Call these with the lock held. */
#ifndef MMRUN_RECORD_H
#define MMRUN_RECORD_H

#include "heap.h"

/* Whether to call the three below. */
extern bool recording;

void record_allocate(const Block *block);
void record_reallocate(const Block *old, const Block *block);
void record_free(const Block *block);

/* Starts if the settings ask this process to. After an exec, the trace goes on where it was. */
void record_start(void);

/* Stops, if it was recording, and trims the file. */
void record_finish(void);

#endif
