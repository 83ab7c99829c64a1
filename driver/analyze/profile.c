/* Small helpers that read a header or write a pair of tags make nearly all of the accesses, so a
 * list of them would not be useful. A call with at most HELPER_ACCESSES accesses is therefore
 * counted as part of its caller. */
#include "profile.h"

#include <stdlib.h>
#include <string.h>

#include "driver/os/util.h"
#include "driver/replay/redzone.h"
#include "driver/replay/replay.h"
#include "driver/replay/sandbox.h"
#include "driver/replay/verify.h"

enum { HELPER_ACCESSES = 3, MAX_DEPTH = 256, COPY_UNIT = 8, MAX_FUNCTIONS = 1021 };
enum { WORD = 8 };
enum { SLOWDOWN = 50 }; /* an upper bound on how many times slower the instrumented build is */

typedef struct {
    site_t function;
    uint64_t accesses;
} share_t;

typedef struct {
    profile_t profile;
    share_t shares[MAX_FUNCTIONS]; /* a hash table, in which unused entries have no accesses */
    uint32_t trace;                /* the index of the trace that is being counted */
    bool complete;
} counts_t;

static counts_t total;
static counts_t *shared; /* a copy that the child adds to */

static struct {
    uintptr_t heap_start;
    size_t heap_limit;
    uint64_t assigned; /* the accesses that have been assigned to a function */
    uint64_t accesses;
    size_t depth;
    /* For each active call, the accesses not yet assigned when it began. */
    uint64_t unassigned[MAX_DEPTH];
    /* A bit for each word of the heap, set if a live payload follows the word. */
    uint8_t *headers;
    size_t last_header; /* the word of the latest visit in this call */
    work_t work;        /* the counts for the current call */
} p;

/* Does nothing if the table is full. */
static void add_share(share_t share)
{
    for (size_t tried = 0; tried < MAX_FUNCTIONS; tried++) {
        share_t *const entry = &shared->shares[(share.function + tried) % MAX_FUNCTIONS];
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

static bool in_heap(const void *at)
{
    return (uintptr_t)at - p.heap_start < p.heap_limit;
}

static size_t word_of(const void *at)
{
    return ((uintptr_t)at - p.heap_start) / WORD;
}

static bool is_header(size_t word)
{
    return (p.headers[word / CHAR_BIT] >> word % CHAR_BIT & 1) != 0;
}

/* Records whether a payload is live. `payload` may be NULL. */
static void set_live(const void *payload, bool live)
{
    if (!in_heap(payload) || word_of(payload) == 0)
        return;
    const size_t word = word_of(payload) - 1;
    if (is_header(word) == live)
        return;
    p.headers[word / CHAR_BIT] ^= (uint8_t)(1U << word % CHAR_BIT);
    p.work.live = live ? p.work.live + 1 : p.work.live - 1;
}

static size_t accesses_for(size_t size)
{
    return (size + COPY_UNIT - 1) / COPY_UNIT;
}

static void on_copy(const void *pc, void *to, const void *from, size_t size)
{
    (void)pc;
    if (!in_heap(to) && !in_heap(from))
        return;
    p.accesses += accesses_for(size);
    p.work.copying += accesses_for(size);
}

static void on_access(const void *pc, void *at, size_t size)
{
    (void)pc;
    if (!in_heap(at))
        return;
    p.accesses += accesses_for(size);
    if (word_of(at) != p.last_header && is_header(word_of(at))) {
        p.last_header = word_of(at);
        p.work.visits++;
    }
}

static void on_enter(const void *function, const void *caller)
{
    (void)function, (void)caller;
    if (p.depth < MAX_DEPTH)
        p.unassigned[p.depth] = p.accesses - p.assigned;
    p.depth++;
}

static void on_leave(const void *function)
{
    if (--p.depth >= MAX_DEPTH)
        return;
    const uint64_t own = p.accesses - p.assigned - p.unassigned[p.depth];
    if (own <= HELPER_ACCESSES && p.depth != 0)
        return;
    add_share((share_t){hooks_function(function), own});
    p.assigned += own;
}

static void count(const trace_t *trace, const op_t *op, uint64_t accesses)
{
    const size_t kind = op->kind == OP_REALLOC_NULL ? OP_REALLOC : op->kind;
    cost_t *const cost = &shared->profile.costs[kind];
    work_t *const work = &shared->profile.work[kind];
    if (cost->calls++ == 0 || accesses > cost->worst) {
        cost->worst = accesses;
        cost->worst_trace = shared->trace;
        cost->worst_line = trace->lines[op - trace->ops];
    }
    cost->accesses += accesses;
    *work = (work_t){work->copying + p.work.copying, work->visits + p.work.visits,
                     work->live + p.work.live};
}

/* Makes one request on the block that has this payload, and returns the new payload. */
static void *count_call(const allocator_t *mm, const trace_t *trace, const op_t *op, void *payload)
{
    const uint64_t before = p.accesses;
    p.work = (work_t){.live = p.work.live};
    p.last_header = SIZE_MAX;
    void *const result = verify_call(mm, *op, op->size, payload);
    count(trace, op, p.accesses - before);
    if (op->kind == OP_FREE || op->kind == OP_REALLOC)
        set_live(payload, false);
    if (op->kind != OP_FREE)
        set_live(result, true);
    return result;
}

static void replay(const trace_t *trace, const plan_t *plan, result_t *result)
{
    static const hooks_t HOOKS = {on_access, on_access, on_copy,  NULL,
                                  NULL,      NULL,      on_enter, on_leave};
    hooks_attach(plan, &HOOKS);
    const allocator_t mm = plan->allocators.all[MM];
    void **const payloads = must_calloc(trace->handle_count, sizeof *payloads);
    p.heap_start = (uintptr_t)sandbox_open_heap(plan, result);
    redzone_reset(REDZONE_UNOBSERVED);
    result->at.activity = IN_REQUEST;
    shared->complete = mm.init();
    p.headers = must_calloc((size_t)result->heap_limit / WORD / CHAR_BIT + 1, 1);
    p.heap_limit = (size_t)result->heap_limit; /* counting starts here */
    for (const op_t *op = trace->ops; shared->complete && op < trace->ops + trace->op_count; op++) {
        if (op->kind == OP_WRITE)
            continue;
        result->at.op = (uint32_t)(op - trace->ops);
        payloads[op->handle] = count_call(&mm, trace, op, payloads[op->handle]);
        shared->complete = payloads[op->handle] != NULL || op->size == 0;
    }
    p.heap_limit = 0;
    free(p.headers);
    free(payloads);
}

void profile_add(const trace_t *trace, uint32_t number, plan_t plan, build_t *build)
{
    plan.library = hooks_library(build, VARIANT_COUNTED);
    plan.timeout *= SLOWDOWN;
    total.profile.built = plan.library != NULL;
    if (!total.profile.built)
        return;
    total.trace = number;
    shared = memcpy(sandbox_share(sizeof total), &total, sizeof total);
    const result_t result = sandbox_run(replay, trace, &plan, replay_heap_limit(trace, &plan));
    if (shared->complete && result.fault.kind == FAULT_NONE) {
        total = *shared;
        total.profile.traces++;
    }
    total.profile.out_of_time = deadline_passed(plan.deadline, 0);
    sandbox_unshare(shared, sizeof total);
}

profile_t profile_finish(build_t *build)
{
    qsort(total.shares, MAX_FUNCTIONS, sizeof(share_t), busiest_first);
    for (size_t i = 0; i < BUSIEST && total.shares[i].accesses != 0; i++) {
        symbol_t function = {.site = total.shares[i].function};
        symbols_find(build->source, hooks_library(build, VARIANT_COUNTED), &function, 1);
        total.profile.busiest[i].function = function;
        total.profile.busiest[i].accesses = total.shares[i].accesses;
    }
    return total.profile;
}
