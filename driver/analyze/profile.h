/* Counts an allocator's heap accesses: a measure of its work that is the same in every run. */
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
    wide_t visits;  /* to allocated blocks; a visit is to the 8 bytes before a payload */
    wide_t live;    /* blocks that were allocated when the call began */
} work_t;

/* Over all the traces that were counted. A copy or a fill counts once for every 8 bytes. */
typedef struct {
    bool built; /* the compiler made the watched build */
    bool out_of_time;
    uint32_t traces;          /* that it passed */
    cost_t costs[CALL_KINDS]; /* by op_kind_t */
    struct {
        symbol_t function;
        wide_t accesses; /* 0 if there is no such function */
    } busiest[BUSIEST];
    work_t work[CALL_KINDS];
} profile_t;

/* Replays one more trace, of this number, through a watched build. A process has one profile. */
void profile_add(const trace_t *trace, uint32_t number, plan_t plan, build_t *build);

profile_t profile_finish(build_t *build);

#endif
