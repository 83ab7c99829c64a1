/* Learns how an allocator behaves, by running small tests ("probes") and looking at the addresses
 * that it returns. */
#ifndef DRIVER_PROBE_H
#define DRIVER_PROBE_H

#include "driver/replay/plan.h"
#include "gaps.h"

typedef struct {
    uint32_t request;
    uint32_t block; /* the size of its block, including headers and padding */
} footprint_t;

/* What the probes found. A flaw is recorded only if a probe has shown it. */
typedef struct {
    coalescing_t coalesces;
    size_t unsplit;       /* malloc leaves a remainder of up to this size in the block */
    bool shrink_no_split; /* a shrinking realloc does not split off the unused end */
    bool growth_no_split; /* realloc takes the whole of the next free block */
    bool moves_last;      /* realloc copies the last block, instead of growing the heap after it */
    bool never_reuses;    /* no request reused a freed block */
    size_t lowest;        /* the lowest offset of a payload in any probe, or SIZE_MAX */
    size_t size_count;    /* the length of `sizes` */
    footprint_t sizes[];  /* for 1 byte and each request size in the trace, in increasing order */
} behavior_t;

/* Runs the probes. The caller frees the result. If the allocator fails in one probe, the later
 * probes are skipped. */
behavior_t *probe_behavior(const trace_t *trace, const plan_t *plan);

/* The block size for a request size that occurs in the trace. */
size_t probe_footprint(const behavior_t *behavior, uint32_t request);

#endif
