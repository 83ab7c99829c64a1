/* The search tries the trace without each half, then without each quarter, and so on down to single
 * requests. It keeps every cut after which the fault remains. Each candidate is printed and parsed
 * again, so the test uses exactly the text that would be saved. */
#include "shrink.h"

#include <stdlib.h>
#include <string.h>

#include "driver/os/clock.h"
#include "driver/os/output.h"
#include "driver/os/util.h"
#include "driver/replay/replay.h"
#include "driver/trace/header.h"

/* Short, because every successful cut waits for a hang. */
static const double HANG_SECONDS = 0.5;

/* A trace that fills the heap needs most of its requests, so a long search would gain little. */
static const double SEARCH_SECONDS = 60;
static const double FULL_HEAP_SECONDS = 3;

typedef struct {
    const char *path;
    plan_t plan;
    const result_t *failure;
    progress_t *progress;
    size_t attempts;
    bool out_of_time;
    trace_t best;
} shrinker_t;

/* Copies the requests outside [from, to) that are still valid, and returns how many there are. */
static size_t select_ops(const trace_t *trace, size_t from, size_t to, request_t *kept)
{
    bool *const live = must_calloc(trace->handle_count, sizeof *live);
    size_t count = 0;
    for (size_t i = 0; i < trace->op_count; i++) {
        op_t op = trace->ops[i];
        if (op.kind == OP_REALLOC && !live[op.handle] && op.size != 0)
            op.kind = OP_MALLOC;
        const bool needs_block =
            op.kind == OP_REALLOC || (op.kind == OP_FREE && op.handle != NULL_HANDLE);
        if ((i >= from && i < to) || op.kind == OP_WRITE || needs_block != live[op.handle])
            continue;
        live[op.handle] = op_leaves_block(op);
        kept[count] = trace_request(trace, i);
        kept[count++].kind = op.kind;
    }
    free(live);
    return count;
}

/* Prints the trace without [from, to). */
static void print_without(FILE *out, const trace_t *trace, size_t from, size_t to)
{
    request_t *const kept = must_calloc(trace->op_count, sizeof *kept);
    const size_t count = select_ops(trace, from, to, kept);
    size_t ids = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept[i].of_null)
            ids = larger_of(ids, smaller_of(kept[i].id, TRACE_MAX_REQUESTS - 1) + 1);
    const header_t header =
        header_format(trace->peak_bytes + HEADER_MAX_WEIGHT + 1, (uint32_t)ids, (uint32_t)count, 0);
    const size_t first = strcspn(header.text, "\n");
    fprintf(out, "%.*s" SHRUNK_MARK "%s", (int)first, header.text, header.text + first + 1);
    for (size_t i = 0; i < count; i++) {
        trace_print_request(out, kept[i]);
        fputc('\n', out);
    }
    free(kept);
}

static bool read_without(const trace_t *trace, size_t from, size_t to, trace_t *candidate)
{
    text_t text;
    print_without(text_open(&text), trace, from, to);
    text_close(&text);

    FILE *const in = must_have(fmemopen(text.bytes, text.length, "r"));
    remark_t remark;
    const bool readable = trace_read(in, (reading_t){0}, candidate, &remark);
    fclose(in);
    free(text.bytes);
    candidate->course_limit = trace->course_limit;
    return readable;
}

/* Whether both results have the same kind of fault. A crash, an exit or a hang must also be in the
 * same kind of call. */
static bool same_failure(const result_t *a, const result_t *b)
{
    const fault_kind_t kind = a->fault.kind;
    if (kind != b->fault.kind || a->fault.code != b->fault.code)
        return false;
    if (replay_heap_is_full(a) != replay_heap_is_full(b))
        return false;
    if (kind != FAULT_CRASH && kind != FAULT_EXIT && kind != FAULT_HANG)
        return true;
    return a->at.activity == b->at.activity &&
           (a->at.activity != IN_REQUEST || a->request.kind == b->request.kind);
}

/* If `trace` without [from, to) still fails, makes it the best so far and returns true. The file is
 * saved at once, so an interrupted search loses nothing. */
static bool try_without(shrinker_t *s, const trace_t *trace, size_t from, size_t to)
{
    trace_t candidate;
    if (!read_without(trace, from, to, &candidate))
        return false;
    const result_t result = replay_trace(&candidate, &s->plan);
    s->out_of_time = deadline_passed(s->plan.deadline, 0);
    const bool still_fails = same_failure(&result, s->failure);
    if (still_fails) {
        const output_t output = output_open(s->path);
        print_without(output.file, &candidate, 0, 0);
        output_close(output);
        trace_free(&s->best);
        s->best = candidate;
    } else {
        trace_free(&candidate);
    }
    s->progress(s->best.requests, ++s->attempts);
    return still_fails;
}

/* Tries to remove each range of `length` ops. It starts at the end, so that a cut does not move the
 * ranges that are still to be tried. */
static bool cut_ranges(shrinker_t *s, size_t length)
{
    bool shrank = false;
    for (size_t to = s->best.op_count; to > 0 && !s->out_of_time;) {
        const size_t from = to - smaller_of(to, length);
        shrank = try_without(s, &s->best, from, to) || shrank;
        to = smaller_of(from, s->best.op_count);
    }
    return shrank;
}

shrunk_t shrink_trace(const char *path, const trace_t *trace, const plan_t *plan,
                      const result_t *failure, progress_t *progress)
{
    shrinker_t s = {.path = path, .plan = *plan, .failure = failure, .progress = progress};
    if (replay_heap_is_full(failure))
        s.plan.heap_limit = (size_t)failure->heap_limit;
    s.plan.check_every = plan->check_every != 0;
    s.plan.last_pass = failure->at.pass < PASS_TIMED ? PASS_SECOND : PASS_LAST;
    if (failure->fault.kind == FAULT_HANG && plan->timeout > HANG_SECONDS)
        s.plan.timeout = HANG_SECONDS;

    const size_t after_fault = failure->at.op + 1;
    if (!try_without(&s, trace, after_fault, trace->op_count) && !try_without(&s, trace, 0, 0))
        return (shrunk_t){0};
    const bool full = replay_heap_is_full(failure);
    const double seconds = full ? FULL_HEAP_SECONDS : SEARCH_SECONDS;
    s.plan.deadline = deadline_in(seconds);
    for (bool shrank = true; shrank;) {
        shrank = false;
        for (size_t length = s.best.op_count; length > 1;) {
            length = (smaller_of(length, s.best.op_count) + 1) / 2;
            shrank = cut_ranges(&s, length) || shrank;
        }
    }
    const shrunk_t shrunk = {trace->requests, s.best.requests, s.out_of_time ? seconds : 0,
                             full ? failure->heap_limit : 0};
    trace_free(&s.best);
    return shrunk;
}
