/* One interface to the heap that a pass runs on: either ours, with redzones, or a handout's. */
#ifndef DRIVER_HEAP_H
#define DRIVER_HEAP_H

#include "redzone.h"

/* From now on, this process uses the heap of that memlib, which has no redzones. */
void heap_use(const struct mdriver_memlib *memlib);

/* heap_start_pass empties the heap for a new pass, and heap_empty for another replay in that
 * pass. */
void heap_start_pass(redzone_mode_t mode);
void heap_empty(void);

uintptr_t heap_start(void);
size_t heap_size(void);

/* The largest size that the heap has had in this pass. Valid only in a checked pass. */
size_t heap_largest_size(void);

#endif
