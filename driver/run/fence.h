/* Gives memlib a heap with a fence around it, which shows any write outside the heap.
 *
 *     | no access | paint | heap ... break | paint | no access |
 *
 * A write far outside crashes at once, and a near one spoils the paint. The paint moves ahead of
 * the break, and is inspected as the heap grows over it. New heap bytes are therefore not zero. */
#ifndef DRIVER_FENCE_H
#define DRIVER_FENCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "plan.h"

typedef enum {
    FENCE_UP,   /* as above */
    FENCE_DOWN, /* the heap keeps its old bytes, as the course's does; growth is still followed */
    FENCE_AWAY, /* not even that, so that mem_sbrk runs at full speed */
} fence_mode_t;

/* Reserves a heap that can grow to `limit`, and returns its start. That is where the plan asks, or
 * else like the classic lab's has no more alignment than it must. */
unsigned char *fence_open(size_t limit, const plan_t *plan);
void fence_close(void);

/* Empties the heap. */
void fence_reset(fence_mode_t mode);

/* The largest that the heap has been since then. */
size_t fence_heap_size(void);

/* Returns the last increment that mem_sbrk refused, or 0, and forgets it. */
int fence_take_refusal(void);

/* Returns a byte outside the heap that was written, or NULL. It inspects all the paint if
 * `thorough`, and otherwise that at the heap's edges and at `suspect`. */
const unsigned char *fence_breach(bool thorough, uintptr_t suspect);

#endif
