/* Replays a failing trace through a watched build, and checks each access that it makes. */
#ifndef DRIVER_WATCH_H
#define DRIVER_WATCH_H

#include "clues.h"
#include "driver/replay/plan.h"

enum { MAX_DOUBTS = 8, MAX_TARGETS = 2 };

/* What to do differently in a run. With all of it 0, the allocator is only watched. */
typedef struct {
    callers_t inverted;            /* doubtful reads from here see their bytes inverted */
    access_t targets[MAX_TARGETS]; /* find the sources of these, and then stop */
} experiment_t;

typedef struct {
    result_t result;
    uint64_t digest; /* of the place and address of every access */

    /* Reads of bytes that were not the allocator's own: the first from each place, up to the first
     * wrong write. Some are harmless. */
    access_t doubts[MAX_DOUBTS];
    size_t doubt_count;
    access_t wrong_write;

    access_t last; /* its `code` is filled in when the run is over */
    uint32_t depth;
    access_t last_copy, loop_read, header;
    access_t sources[MAX_TARGETS];
} watch_result_t;

/* The plan names a watched build. Runs the passes up to the one that `failure` failed in. */
watch_result_t watch_run(const trace_t *trace, plan_t plan, const result_t *failure,
                         const experiment_t *experiment);

#endif
