/* Gives memlib a heap with a redzone on each side, which shows any write outside the heap.
 *
 *     | no access | filler | heap ... break | filler | no access |
 *
 * A write far outside crashes at once, and a near one changes the filler. The filler moves ahead of
 * the break, and is inspected as the heap grows over it. New heap bytes are therefore not zero. */
#ifndef DRIVER_REDZONE_H
#define DRIVER_REDZONE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "plan.h"

enum { REDZONE_FILLER = 0xA5 };

typedef enum {
    REDZONE_ON,  /* as above */
    REDZONE_OFF, /* the heap keeps its old bytes, as the course's does; growth is still followed */
    REDZONE_UNOBSERVED, /* not even that, so that mem_sbrk runs at full speed */
} redzone_mode_t;

/* Reserves a heap that can grow to `limit`, and returns its start. That is where the plan asks, or
 * else like the classic lab's has no more alignment than it must. */
unsigned char *redzone_open(size_t limit, const plan_t *plan);
void redzone_close(void);

/* Empties the heap. */
void redzone_reset(redzone_mode_t mode);

/* The largest that the heap has been since then. */
size_t redzone_heap_size(void);

/* Each returns the last increment that mem_sbrk refused, or 0. The second forgets it. */
int redzone_refusal(void);
int redzone_take_refusal(void);

/* Returns a byte outside the heap that was written, or NULL. It inspects all the filler if
 * `thorough`, and otherwise that at the heap's edges and at `suspect`. */
const unsigned char *redzone_damage(bool thorough, uintptr_t suspect);

#endif
