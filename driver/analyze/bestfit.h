/* Simulates a best-fit allocator on a trace, with the block sizes of the allocator under test. It
 * always splits and coalesces. */
#ifndef DRIVER_BESTFIT_H
#define DRIVER_BESTFIT_H

#include "layout.h"

/* How the simulated allocator behaves. With all fields 0, it resizes in place, and grows the heap
 * only by the bytes that are missing. */
typedef struct {
    size_t first_heap;      /* the heap's size before the first request */
    size_t step;            /* the minimum growth of the heap for a new block */
    bool ignores_top;       /* it grows by a whole block even if the heap ends with free space */
    bool exact_after_top;   /* if the heap ends with free space, it grows by only what is missing */
    bool exact_for_realloc; /* it grows by only what is missing when realloc moves a block */
    bool moves_with_room;   /* realloc moves a block that has room to grow where it is */
    bool moves_last;        /* realloc moves the last block, instead of growing the heap after it */
    size_t small_limit; /* if not 0, larger requests take the end of a free block, not its start */
} policy_t;

/* Simulates the layout's trace, and returns the heap's final size. */
size_t bestfit_heap_bytes(const layout_t *layout, policy_t policy);

#endif
