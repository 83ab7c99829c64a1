#include "explain.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "driver/host/home.h"
#include "driver/report/quote.h"
#include "driver/report/words.h"
#include "driver/util.h"

enum { MIB = 1 << 20 };

typedef struct {
    FILE *out;
    const char *path;
    const trace_t *trace;
    const plan_t *plan;
    const result_t *result;
    const fault_t *fault;
    position_t at;
    uint32_t line;
} story_t;

static uint32_t id_of(const story_t *s, uint32_t handle)
{
    return s->trace->ids[handle];
}

static void say_place(const story_t *s, uintptr_t address)
{
    words_place(s->out, s->result, s->result->heap_now, address);
}

/* ---- The first line ---- */

static void say_call(const story_t *s)
{
    if (s->at.activity == IN_INIT) {
        fputs("mm_init", s->out);
        return;
    }
    if (s->at.allocator == MM)
        fputs("mm_", s->out);
    else
        fprintf(s->out, "%s's ", s->plan->allocators.all[s->at.allocator].name);
    words_request(s->out, s->trace, *s->at.op);
}

/* Whether the fault may be the work of an earlier request than the one at which it was found. */
static bool cause_is_unknown(const story_t *s)
{
    const fault_kind_t kind = s->fault->kind;
    const bool abrupt = kind == FAULT_CRASH || kind == FAULT_EXIT;
    if (kind == FAULT_DAMAGE || kind == FAULT_STRAY)
        return s->fault->noticed_line == 0 && s->at.activity != IN_INIT;
    return kind == FAULT_CRAMPED || s->at.op->kind == OP_WRITE ||
           (abrupt && s->at.activity == IN_DRIVER);
}

static void say_actor(const story_t *s)
{
    if (cause_is_unknown(s)) {
        fputs("something at or before this line", s->out);
        return;
    }
    if (s->at.activity == IN_CHECK || s->fault->kind == FAULT_CHECK)
        fprintf(s->out, "%s, called after ", s->plan->check_name);
    say_call(s);
    if (s->at.activity == IN_CHECK || s->fault->kind == FAULT_CHECK)
        fputc(',', s->out);
}

static void say_heap_limit(const story_t *s)
{
    const result_t *const result = s->result;
    if (result->refused_sbrk != 0)
        fprintf(s->out, ": %smem_sbrk(%d) was refused",
                result->refused_sbrk > 0 ? "out of memory, as " : "", result->refused_sbrk);
    fprintf(s->out, "; the heap has %zu bytes, and its limit is ", result->heap_now);
    if (result->heap_limit % MIB == 0)
        fprintf(s->out, "%zu MiB", result->heap_limit / MIB);
    else
        fprintf(s->out, "%zu bytes", result->heap_limit);
    fputs(" (see --heap)", s->out);
}

static void say_damage(const story_t *s)
{
    const fault_t *const fault = s->fault;
    const bool own = s->at.op->kind == OP_REALLOC && s->at.op->handle == fault->victim.handle;
    fprintf(s->out, "%s byte %" PRIuPTR " of block %" PRIu32 "'s payload, at ",
            own ? "did not preserve" : "overwrote",
            fault->address - (uintptr_t)fault->victim.payload, id_of(s, fault->victim.handle));
    say_place(s, fault->address);
    fprintf(s->out, " (0x%02x became 0x%02x)", fault->wanted, fault->found);
}

static const char *signal_name(int signal)
{
    static const char *const NAMES[] = {
        [SIGABRT] = "SIGABRT", [SIGALRM] = "SIGALRM", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGILL] = "SIGILL",   [SIGINT] = "SIGINT",   [SIGKILL] = "SIGKILL", [SIGPIPE] = "SIGPIPE",
        [SIGSEGV] = "SIGSEGV", [SIGTERM] = "SIGTERM", [SIGTRAP] = "SIGTRAP"};
    const bool known = (size_t)signal < sizeof NAMES / sizeof *NAMES && NAMES[signal] != NULL;
    return known ? NAMES[signal] : "a signal";
}

static void say_crash(const story_t *s)
{
    fprintf(s->out, "crashed with %s (%s)", signal_name(s->fault->code), strsignal(s->fault->code));
    if (s->fault->has_address) {
        fputs(" at ", s->out);
        say_place(s, s->fault->address);
    } else if (s->fault->code == SIGSEGV) {
        fputs(" at no valid address, far outside the heap", s->out);
    }
    if (s->result->refused_sbrk != 0)
        say_heap_limit(s);
}

static void say_deed(const story_t *s)
{
    FILE *const out = s->out;
    switch (s->fault->kind) {
    case FAULT_NONE:
        break;
    case FAULT_INIT:
    case FAULT_NULL:
        fputs(s->fault->kind == FAULT_INIT ? "failed" : "returned NULL", out);
        say_heap_limit(s);
        break;
    case FAULT_NO_REALLOC:
        fputs("is needed, but the allocator has no mm_realloc", out);
        break;
    case FAULT_MISALIGNED:
        fprintf(out, "returned a payload that is not aligned to %zu bytes",
                plan_alignment(s->plan));
        break;
    case FAULT_OUTSIDE:
        fprintf(out, "returned a payload that lies outside the heap's %zu bytes, in whole or part",
                s->result->heap_now);
        break;
    case FAULT_OVERLAP:
        fprintf(out, "returned a payload that overlaps block %" PRIu32,
                id_of(s, s->fault->victim.handle));
        break;
    case FAULT_DAMAGE:
        say_damage(s);
        break;
    case FAULT_STRAY:
        fputs("wrote outside the heap, at ", out);
        /* The heap may have grown over the place since. */
        if (s->fault->address - s->result->heap_start < s->result->heap_now)
            fputs("what was then past the break: ", out);
        say_place(s, s->fault->address);
        break;
    case FAULT_CRAMPED:
        fprintf(out, "returned a wrong answer: the heap has %zu bytes, but %" PRIu64 " were live",
                s->result->heap_now, s->trace->peak_bytes);
        break;
    case FAULT_CHECK:
        fputs("returned 0: the heap is inconsistent", out);
        break;
    case FAULT_CRASH:
        say_crash(s);
        break;
    case FAULT_EXIT:
        fprintf(out, "called exit(%d)", s->fault->code);
        break;
    case FAULT_HANG:
        fprintf(out, "hung: it timed out after %g s (see --timeout)", s->plan->timeout);
        break;
    case FAULT_SLOW:
        fprintf(out, "was as far as it got in its budget of %g s (see --budget)", s->plan->budget);
        break;
    }
}

/* ---- The lines under it ---- */

static void say_request(const story_t *s)
{
    fprintf(s->out, "\n    %s:%" PRIu32 ": %s", s->path, s->line,
            s->at.activity == IN_INIT ? "before " : "");
    trace_print_op(s->out, s->trace, *s->at.op);
}

static void say_block(const story_t *s, const block_t *block)
{
    if (block->born == 0 || block->payload == NULL)
        return;
    fprintf(s->out, "\n    block %" PRIu32 ": %" PRIu32 " bytes at ", id_of(s, block->handle),
            block->size);
    say_place(s, (uintptr_t)block->payload);
    fprintf(s->out, ", allocated at line %" PRIu32, block->born);
    if (block->resized != 0)
        fprintf(s->out, ", resized at line %" PRIu32, block->resized);
}

static void say_when(const story_t *s)
{
    static const char *const PASSES[] = {[PASS_SECOND] = "the second pass",
                                         [PASS_TIMED] = "the timed pass",
                                         [PASS_LAST] = "the pass after timing"};
    const fault_t *const fault = s->fault;
    if (fault->noticed_line > s->line)
        fprintf(s->out, "\n    This came to light at line %" PRIu32 ".", fault->noticed_line);
    if (s->at.pass != PASS_FIRST && s->at.allocator == MM)
        fprintf(s->out, "\n    The first pass was right, and this is %s.", PASSES[s->at.pass]);
}

static void say_command(const story_t *s)
{
    const plan_t *const plan = s->plan;
    fputs("\n    gdb --args ", s->out);
    quote_shell(s->out, home_invocation());
    fprintf(s->out, " --no-fork%s", plan->subject->command);
    if (s->at.activity != IN_INIT && s->at.op->kind != OP_WRITE && s->at.pass != PASS_TIMED)
        fprintf(s->out, " --break %" PRIu32, s->line);
    if (plan->check_every != 0)
        fputs(" --check", s->out);
    if (plan->heap_limit != 0)
        fprintf(s->out, " --heap %zu", plan->heap_limit);
    if (plan->touch)
        fputs(" --touch", s->out);
    if (s->at.allocator >= FIRST_PEER) {
        fputs(" --vs ", s->out);
        quote_shell(s->out, plan->allocators.all[s->at.allocator].library);
    }
    fputs(" -f ", s->out);
    quote_shell(s->out, s->path);
}

char *explain_fault(size_t number, const char *path, const trace_t *trace, const plan_t *plan,
                    const result_t *result, const char *causes)
{
    char *message = NULL;
    size_t length = 0;
    const story_t s = {.out = must_have(open_memstream(&message, &length)),
                       .path = path,
                       .trace = trace,
                       .plan = plan,
                       .result = result,
                       .fault = &result->fault,
                       .at = result->at,
                       .line = trace_line(trace, result->at.op)};

    fprintf(s.out, "ERROR [trace %zu, line %" PRIu32 "]: ", number, s.line);
    say_actor(&s);
    fputc(' ', s.out);
    say_deed(&s);
    say_request(&s);
    say_block(&s, &result->subject);
    if (result->fault.victim.born != result->subject.born)
        say_block(&s, &result->fault.victim);
    say_when(&s);
    fputs(causes, s.out);
    say_command(&s);
    must_close(s.out, "a message");
    return message;
}
