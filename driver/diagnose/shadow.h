/* Shadow memory: records what last wrote each byte of the heap, and each of the allocator's
 * globals. Offsets count from the heap's start. */
#ifndef DRIVER_SHADOW_H
#define DRIVER_SHADOW_H

#include "clues.h"

/* Clears the records for the heap, but not those for the globals. */
void shadow_reset(void);

/* Records that the allocator wrote these bytes or, for BY_USER, that they became a live payload. */
void shadow_write(size_t offset, size_t size, const origin_t *origin);

/* Records that a payload was freed. Its bytes count as the user's until they are written again. */
void shadow_release(size_t offset, size_t size);

writer_t shadow_writer(size_t offset);

/* The first of these bytes that belongs to a live payload, or `offset + size`. */
size_t shadow_find_live(size_t offset, size_t size);

/* The last write to this byte. Unless that was a small write, this searches a log, which takes time
 * proportional to the trace's length. */
origin_t shadow_origin(size_t offset);

/* The record for the global at this address. If the table is full, returns a blank record. */
origin_t *shadow_global(uintptr_t address);

#endif
