/* Gives memlib a heap with a redzone on each side, to detect writes outside the heap.
 *
 *     | no access | filler | heap ... break | filler | no access |
 *
 * A write far outside the heap crashes at once, and a write near it changes the filler bytes. The
 * filler is extended as the break moves, and is checked just before it becomes part of the heap.
 * New heap memory therefore holds filler, not zeros. */
#ifndef DRIVER_REDZONE_H
#define DRIVER_REDZONE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "plan.h"

enum { REDZONE_FILLER = 0xA5 };

typedef enum {
    REDZONE_ON, /* as above */
    /* No filler: the heap keeps its old bytes, as in the course's driver, but its growth is still
     * tracked. */
    REDZONE_OFF,
    REDZONE_UNOBSERVED, /* growth is not tracked either, so mem_sbrk runs at full speed */
} redzone_mode_t;

/* Reserves a heap that can grow to `limit`, and returns its start. The heap is at the plan's
 * address, if there is one. Otherwise, as in the classic lab, it has only the required
 * alignment. */
unsigned char *redzone_open(size_t limit, const plan_t *plan);
void redzone_close(void);

/* Empties the heap. */
void redzone_reset(redzone_mode_t mode);

/* The largest size that the heap has had since redzone_reset. */
size_t redzone_heap_size(void);

/* Both return the last increment that mem_sbrk refused, or 0. redzone_take_refusal also clears
 * it. */
int redzone_refusal(void);
int redzone_take_refusal(void);

/* Returns a byte outside the heap that was written, or NULL. If `thorough`, checks all the filler.
 * Otherwise checks only the filler next to the heap and at the address `suspect`. */
const unsigned char *redzone_damage(bool thorough, uintptr_t suspect);

#endif
