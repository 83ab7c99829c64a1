/* Counts an allocator's heap accesses: a measure of its work that no noise can move. */
#ifndef DRIVER_PROFILE_H
#define DRIVER_PROFILE_H

#include "hooks.h"
#include "plan.h"

enum { CALL_KINDS = OP_REALLOC + 1, BUSIEST = 3, MAX_FUNCTIONS = 1021 };

typedef struct {
    size_t calls;
    uint64_t accesses, worst;
    size_t worst_op;
} cost_t;

typedef struct {
    site_t function;
    uint64_t accesses;
} share_t;

/* A hash table, in which unused entries have no accesses. */
typedef struct {
    share_t all[MAX_FUNCTIONS];
} shares_t;

typedef struct {
    bool complete;            /* false if the watched build failed the trace */
    cost_t costs[CALL_KINDS]; /* by op_kind_t */
    shares_t shares;
} profile_t;

/* Replays the trace once through the plan's watched build. A copy or a fill counts once for every 8
 * bytes. */
profile_t profile_run(const trace_t *trace, const plan_t *plan, size_t heap_limit);

/* Does nothing if the table is full. */
void shares_add(shares_t *shares, share_t share);

/* Gives those with the most accesses, in falling order, and returns how many there are. */
size_t shares_busiest(const shares_t *shares, share_t busiest[BUSIEST]);

#endif
