/* The heap that the checked and timed passes run on: ours, between its redzones, or a handout's. */
#ifndef DRIVER_HEAP_H
#define DRIVER_HEAP_H

#include "redzone.h"

/* From now on, this process uses the heap of that memlib, which has no redzones. */
void heap_use(const struct mdriver_memlib *memlib);

/* Empties the heap for a pass; and for one more replay in the same pass. */
void heap_start_pass(redzone_mode_t mode);
void heap_empty(void);

uintptr_t heap_start(void);
size_t heap_size(void);

/* In a checked pass: the largest that it has been. */
size_t heap_largest_size(void);

#endif
