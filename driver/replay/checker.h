/* Calls an allocator's own checker, and reads its answer in the way that it gives one. */
#ifndef DRIVER_CHECKER_H
#define DRIVER_CHECKER_H

#include <stdbool.h>

typedef enum {
    CHECKER_NONE,
    CHECKER_FAILS_AFTER_INIT, /* it crashes, exits or hangs straight after mm_init */
    CHECKER_NONZERO, /* for a sound heap, as the lab asks; or it always prints, and exits if not */
    CHECKER_ZERO,    /* it returns 0 for a sound heap */
    CHECKER_SILENT,  /* it returns nothing, and prints only if the heap is not sound */
} checker_t;

static inline bool checker_is_usable(checker_t checker)
{
    return checker >= CHECKER_NONZERO;
}

/* Whether the heap is sound. `check` gives true for nonzero, and for no result at all. */
bool checker_passes(checker_t checker, bool (*check)(void));

#endif
