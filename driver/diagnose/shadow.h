/* Remembers what last wrote each byte of the heap, and each of the allocator's globals. Offsets
 * count from the heap's start. */
#ifndef DRIVER_SHADOW_H
#define DRIVER_SHADOW_H

#include "clues.h"

/* Forgets the heap, but not the globals. */
void shadow_reset(void);

/* The bytes were written by the allocator or, if `origin` says so, became a live payload. */
void shadow_write(size_t offset, size_t size, const origin_t *origin);

/* A payload was handed back. Its bytes are still the user's until they are written again. */
void shadow_release(size_t offset, size_t size);

writer_t shadow_writer(size_t offset);

/* The first of these bytes that belongs to a live payload, or `offset + size`. */
size_t shadow_find_live(size_t offset, size_t size);

/* Takes time in step with the trace unless the byte was part of a small write. */
origin_t shadow_origin(size_t offset);

/* The record for the global at this address. Where there are too many, it is a blank one. */
origin_t *shadow_global(uintptr_t address);

#endif
