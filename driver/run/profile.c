/* Helpers that read a header or write a pair of tags make nearly all of the accesses, and naming
 * them would say nothing. A call that makes so few is therefore counted as part of its caller. */
#include "profile.h"

#include <stdlib.h>

#include "driver/util.h"
#include "fence.h"
#include "judge.h"
#include "sandbox.h"
#include "verify.h"

enum { HELPER_ACCESSES = 3, MAX_DEPTH = 256, COPY_UNIT = 8 };
enum { SLOWDOWN = 50 }; /* more than hooks and no optimisation cost a call */

static profile_t *shared;

static struct {
    uintptr_t heap_start;
    size_t heap_limit;
    uint64_t credited; /* of the accesses, those that a function has been given */
    uint64_t accesses;
    size_t depth;
    uint64_t owed[MAX_DEPTH]; /* what was not yet credited when each call began */
} p;

void shares_add(shares_t *shares, share_t share)
{
    for (size_t tried = 0; tried < MAX_FUNCTIONS; tried++) {
        share_t *const entry = &shares->all[(share.function + tried) % MAX_FUNCTIONS];
        if (entry->accesses == 0 || entry->function == share.function) {
            *entry = (share_t){share.function, entry->accesses + share.accesses};
            return;
        }
    }
}

static int busiest_first(const void *left, const void *right)
{
    const share_t *const a = left;
    const share_t *const b = right;
    return a->accesses != b->accesses ? order_of(b->accesses, a->accesses)
                                      : order_of(a->function, b->function);
}

size_t shares_busiest(const shares_t *shares, share_t busiest[BUSIEST])
{
    shares_t sorted = *shares;
    qsort(sorted.all, MAX_FUNCTIONS, sizeof(share_t), busiest_first);
    size_t count = 0;
    for (; count < BUSIEST && sorted.all[count].accesses != 0; count++)
        busiest[count] = sorted.all[count];
    return count;
}

static bool in_heap(const void *at)
{
    return (uintptr_t)at - p.heap_start < p.heap_limit;
}

static void on_copy(const void *pc, void *to, const void *from, size_t size)
{
    (void)pc;
    if (in_heap(to) || in_heap(from))
        p.accesses += (size + COPY_UNIT - 1) / COPY_UNIT;
}

static void on_access(const void *pc, void *at, size_t size)
{
    on_copy(pc, at, at, size);
}

static void on_enter(const void *function, const void *caller)
{
    (void)function, (void)caller;
    if (p.depth < MAX_DEPTH)
        p.owed[p.depth] = p.accesses - p.credited;
    p.depth++;
}

static void on_leave(const void *function)
{
    if (--p.depth >= MAX_DEPTH)
        return;
    const uint64_t own = p.accesses - p.credited - p.owed[p.depth];
    if (own <= HELPER_ACCESSES && p.depth != 0)
        return;
    shares_add(&shared->shares, (share_t){hooks_function(function), own});
    p.credited += own;
}

static void count(const trace_t *trace, const op_t *op, uint64_t accesses)
{
    cost_t *const cost = &shared->costs[op->kind == OP_REALLOC_NULL ? OP_REALLOC : op->kind];
    if (cost->calls++ == 0 || accesses > cost->worst) {
        cost->worst = accesses;
        cost->worst_op = (size_t)(op - trace->ops);
    }
    cost->accesses += accesses;
}

static void replay(const trace_t *trace, const plan_t *plan, result_t *result)
{
    static const hooks_t HOOKS = {on_access, on_access, on_copy, NULL, NULL, on_enter, on_leave};
    hooks_attach(plan, &HOOKS);
    const allocator_t mm = plan->allocators.all[MM];
    void **const payloads = must_calloc(trace->handle_count, sizeof *payloads);
    p.heap_start = (uintptr_t)judge_open_heap(plan, result);
    fence_reset(FENCE_AWAY);
    result->at.activity = IN_REQUEST;
    shared->complete = mm.init();
    p.heap_limit = result->heap_limit; /* counting starts here */
    for (const op_t *op = trace->ops; shared->complete && op < trace->ops + trace->op_count; op++) {
        if (op->kind == OP_WRITE)
            continue;
        const uint64_t before = p.accesses;
        result->at.op = op;
        payloads[op->handle] = verify_call(&mm, *op, payloads[op->handle]);
        shared->complete = payloads[op->handle] != NULL || op->size == 0;
        count(trace, op, p.accesses - before);
    }
    free(payloads);
}

profile_t profile_run(const trace_t *trace, const plan_t *plan, size_t heap_limit)
{
    shared = sandbox_share(sizeof *shared);
    plan_t quiet = *plan;
    quiet.silent = true;
    quiet.timeout *= SLOWDOWN;
    result_t result = {.at = {.op = trace->ops}, .heap_limit = heap_limit};
    sandbox_run(replay, trace, &quiet, &result);
    profile_t profile = *shared;
    profile.complete = profile.complete && result.fault.kind == FAULT_NONE;
    sandbox_unshare(shared, sizeof *shared);
    return profile;
}
