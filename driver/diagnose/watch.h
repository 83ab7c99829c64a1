/* Replays a failing trace through an instrumented build, and checks each memory access. */
#ifndef DRIVER_WATCH_H
#define DRIVER_WATCH_H

#include "clues.h"
#include "driver/replay/plan.h"

enum { MAX_SUSPECT_READS = 8 };

/* What to do differently in a run. If all fields are 0, the run only observes the allocator. */
typedef struct {
    callers_t inverted; /* suspect reads with this call stack get inverted bytes */
    access_t target;    /* find the read that this access depends on, and then stop */
    moment_t call;      /* find the block at `address` before this call, and stop after the call */
    wide_t address;
} experiment_t;

typedef struct {
    result_t result;

    /* Suspect reads, which are reads of bytes that the allocator did not write. Some are harmless.
     * Only the first from each call stack is kept, and none after the first wrong write. */
    access_t suspect_reads[MAX_SUSPECT_READS];
    size_t suspect_read_count;
    access_t wrong_write;

    bad_tags_t tags; /* tags that have been bad since the call in tags.header.moment */
    bool tags_used;  /* the allocator has read those tags since then */

    access_t last; /* the last access; its `code` is filled in when the run is over */
    uint32_t depth;
    /* The last call's copy of the payload, and its failed mem_sbrk. */
    access_t last_copy, refusal;
    access_t overlap;    /* an overlapping memcpy in the request that first failed */
    access_t old_global; /* the last read of a global that an earlier replay had set */
    access_t source;     /* the read that the experiment's target, or an endless loop, depends on */
    block_state_t block; /* the block at the experiment's address */
} watch_result_t;

/* The plan must name an instrumented build, and its last_pass must be the pass that failed. In a
 * long run, reads are checked only at the start and near the request of `failure`. */
watch_result_t watch_run(const trace_t *trace, plan_t plan, const result_t *failure,
                         const experiment_t *experiment);

/* Call inside a job. Runs replay number `replay`, counted from 1, as a checked pass. */
bool watch_replay(const trace_t *trace, plan_t plan, uint32_t replay, result_t *result);

#endif
