/* Counts an allocator's heap accesses. Unlike time, this measure of its work is the same in every
 * run. */
#ifndef DRIVER_PROFILE_H
#define DRIVER_PROFILE_H

#include "driver/diagnose/symbols.h"

enum { CALL_KINDS = OP_REALLOC + 1, BUSIEST = 3 };

typedef struct {
    wide_t calls, accesses, worst;
    uint32_t worst_trace, worst_line;
} cost_t;

/* What the accesses of one kind of call were for. Each figure is a sum over the calls. */
typedef struct {
    wide_t copying; /* accesses that are part of a copy or a fill */
    /* Visits to allocated blocks, that is, accesses to the 8 bytes before a payload. */
    wide_t visits;
    wide_t live; /* blocks that were allocated when the call began */
} work_t;

/* Totals over all the traces that were counted. A copy or a fill counts once for every 8 bytes. */
typedef struct {
    bool built; /* the compiler made the instrumented build */
    bool out_of_time;
    uint32_t traces;          /* how many traces were counted to the end */
    cost_t costs[CALL_KINDS]; /* by op_kind_t */
    struct {
        symbol_t function;
        wide_t accesses; /* 0 if there is no such function */
    } busiest[BUSIEST];
    work_t work[CALL_KINDS];
} profile_t;

/* Replays a trace through an instrumented build, and adds its counts to the profile. `number` is
 * the trace's index. There is one profile in each process. */
void profile_add(const trace_t *trace, uint32_t number, plan_t plan, build_t *build);

profile_t profile_finish(build_t *build);

#endif
