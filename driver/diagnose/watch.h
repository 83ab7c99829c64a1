/* Replays a failing trace through a watched build, and checks each access that it makes. */
#ifndef DRIVER_WATCH_H
#define DRIVER_WATCH_H

#include "clues.h"
#include "driver/replay/plan.h"

enum { MAX_SUSPECT_READS = 8 };

/* What to do differently in a run. With all of it 0, the allocator is only watched. */
typedef struct {
    callers_t inverted; /* doubtful reads from here see their bytes inverted */
    access_t target;    /* find the source of this, and then stop */
    moment_t call;      /* find what lay at the address before this call, and stop after it */
    wide_t address;
} experiment_t;

typedef struct {
    result_t result;

    /* Reads of bytes that were not the allocator's own: the first from each place, up to the first
     * wrong write. Some are harmless. */
    access_t suspect_reads[MAX_SUSPECT_READS];
    size_t suspect_read_count;
    access_t wrong_write;

    bad_tags_t tags; /* that have been bad ever since the call that they name */
    bool tags_used;  /* the allocator has read them since */

    access_t last; /* its `code` is filled in when the run is over */
    uint32_t depth;
    access_t last_copy, refusal; /* of the last call */
    access_t overlap;            /* a memcpy in the request that first failed */
    access_t old_global;         /* the last read of one that an earlier replay had set */
    access_t source;             /* of the experiment's target, or of an endless loop */
    block_state_t block;         /* at the experiment's address */
} watch_result_t;

/* The plan names a watched build, and its last pass is the one that first failed. The run is
 * watched most closely where `failure` failed. */
watch_result_t watch_run(const trace_t *trace, plan_t plan, const result_t *failure,
                         const experiment_t *experiment);

/* For a job: runs the checked replay that stands for the one of this number, counted from 1. */
bool watch_replay(const trace_t *trace, plan_t plan, uint32_t replay, result_t *result);

#endif
