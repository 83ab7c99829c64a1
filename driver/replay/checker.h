/* Calls an allocator's own heap checker. Checkers report errors in different ways, which checker_t
 * lists. */
#ifndef DRIVER_CHECKER_H
#define DRIVER_CHECKER_H

#include <stdbool.h>

typedef enum {
    CHECKER_NONE,
    CHECKER_FAILS_AFTER_INIT, /* it crashes, exits or hangs right after mm_init */
    /* It returns nonzero for a valid heap, as the lab asks; or it returns nothing and always
     * prints, so only a crash or an exit is a failure. */
    CHECKER_NONZERO,
    CHECKER_ZERO,   /* it returns 0 for a valid heap */
    CHECKER_SILENT, /* it returns nothing, and prints only if the heap is not valid */
} checker_t;

static inline bool checker_is_usable(checker_t checker)
{
    return checker >= CHECKER_NONZERO;
}

/* Whether the checker accepts the heap. `check` returns true if the allocator's checker returns
 * nonzero or has no return value. */
bool checker_passes(checker_t checker, bool (*check)(void));

#endif
