/* Learns an allocator's behavior from where it puts the blocks of tiny traces. */
#ifndef DRIVER_PROBE_H
#define DRIVER_PROBE_H

#include "driver/replay/plan.h"
#include "gaps.h"

typedef struct {
    uint32_t request;
    uint32_t block; /* what it takes of the heap, headers and padding included */
} footprint_t;

/* A flaw is recorded only if a probe has shown it. */
typedef struct {
    coalescing_t coalesces;
    size_t unsplit;       /* malloc leaves a remainder of up to this size in the block */
    bool shrink_no_split; /* realloc leaves the cut-off end in the block */
    bool growth_no_split; /* realloc takes the whole of the next free block */
    bool moves_last;      /* realloc copies the last block, and does not grow the heap after it */
    bool never_reuses;    /* no request got the place of a freed block */
    size_t lowest;        /* offset of a payload in any probe, or SIZE_MAX */
    size_t size_count;    /* of the footprints */
    footprint_t sizes[];  /* for 1 byte and every request of the trace, in rising order */
} behavior_t;

/* Returns what the caller must free. If the allocator fails a probe, the later ones are left out.
 */
behavior_t *probe_behavior(const trace_t *trace, const plan_t *plan);

/* The block for one of the trace's requests. */
size_t probe_footprint(const behavior_t *behavior, uint32_t request);

#endif
