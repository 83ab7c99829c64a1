#include "explain.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "driver/replay/sandbox.h"
#include "evidence.h"
#include "findings.h"
#include "quote.h"
#include "words.h"

enum { MIB = 1 << 20, MAX_LINES_SHOWN = 15 };

typedef struct {
    FILE *out;
    const options_t *options;
    const evaluation_t *e;
    const char *path;
    const outcome_t *outcome;
    const result_t *result;
    const fault_t *fault;
    position_t at;
    request_t request;
} message_t;

static void say_place(const message_t *s, wide_t address)
{
    words_place(s->out, s->e, s->result, s->result->heap_now, address);
}

/* ---- The first line ---- */

static void say_call(const message_t *s)
{
    if (s->at.activity == IN_INIT) {
        fputs("mm_init", s->out);
        return;
    }
    if (s->at.allocator == MM)
        fputs("mm_", s->out);
    else
        fprintf(s->out, "%s's ", words_allocator(s->options, s->at.allocator));
    words_request(s->out, s->request);
}

/* Whether an earlier request may have caused the fault, rather than the request where it was
 * found. */
static bool cause_is_unknown(const message_t *s)
{
    const fault_kind_t kind = s->fault->kind;
    const bool abrupt = kind == FAULT_CRASH || kind == FAULT_EXIT;
    if (kind == FAULT_DAMAGE || kind == FAULT_WRITE_OUTSIDE)
        return s->fault->noticed_line == 0 && s->at.activity != IN_INIT;
    return kind == FAULT_TOO_SMALL || s->request.kind == OP_WRITE ||
           (abrupt && s->at.activity == IN_DRIVER);
}

static void say_failing_call(const message_t *s)
{
    if (cause_is_unknown(s)) {
        fputs("something at or before this line", s->out);
        return;
    }
    if (s->at.activity == IN_CHECK || s->fault->kind == FAULT_CHECK)
        fprintf(s->out, "%s, called after ", s->e->inspection.check_name);
    say_call(s);
    if (s->at.activity == IN_CHECK || s->fault->kind == FAULT_CHECK)
        fputc(',', s->out);
}

static void say_heap_limit(const message_t *s)
{
    const result_t *const result = s->result;
    if (result->refused_sbrk == 0)
        return;
    fprintf(s->out, ": %smem_sbrk(%d) was refused",
            result->refused_sbrk > 0 ? "out of memory, because " : "", result->refused_sbrk);
    if (result->refused_sbrk < 0)
        return;
    fprintf(s->out, "; the heap has %" PRIu64 " bytes, and its limit is ", result->heap_now);
    if (result->heap_limit % MIB == 0)
        fprintf(s->out, "%" PRIu64 " MiB", result->heap_limit / MIB);
    else
        fprintf(s->out, "%" PRIu64 " bytes", result->heap_limit);
    if (s->e->course.folder == NULL) /* a student cannot raise the course's limit */
        fputs(" (see --heap)", s->out);
}

static void say_damage(const message_t *s)
{
    const fault_t *const fault = s->fault;
    const bool own = s->request.kind == OP_REALLOC && s->request.id == fault->affected_block.id;
    fprintf(s->out, "%s byte %" PRIu64 " of block %" PRIu32 "'s payload, at ",
            own ? "did not preserve" : "overwrote", fault->address - fault->affected_block.address,
            fault->affected_block.id);
    say_place(s, fault->address);
    fprintf(s->out, ": 0x%02x became 0x%02x", fault->wanted, fault->found);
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

static void say_crash(const message_t *s)
{
    fprintf(s->out, "crashed with %s (%s)", signal_name(s->fault->code), strsignal(s->fault->code));
    if (s->fault->has_address) {
        fputs(" at ", s->out);
        say_place(s, s->fault->address);
    } else if (s->fault->code == SIGSEGV) {
        fputs(" at an invalid address far outside the heap", s->out);
    }
    say_heap_limit(s);
}

static void say_fault(const message_t *s)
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
        fputs("cannot be called, because the allocator has no mm_realloc", out);
        break;
    case FAULT_NOT_NULL:
        fputs("did not return NULL, which this course requires for size 0", out);
        break;
    case FAULT_MISALIGNED:
        fprintf(out, "returned a payload that is not aligned to %" PRIu32 " bytes",
                s->e->course.constants.alignment);
        break;
    case FAULT_OUTSIDE:
        fprintf(out,
                "returned a payload that is partly or wholly outside the heap's %" PRIu64 " bytes",
                s->result->heap_now);
        break;
    case FAULT_OVERLAP:
        fprintf(out, "returned a payload that overlaps block %" PRIu32,
                s->fault->affected_block.id);
        break;
    case FAULT_DAMAGE:
        say_damage(s);
        break;
    case FAULT_WRITE_OUTSIDE:
        fputs("wrote outside the heap, at ", out);
        /* The heap may have grown past that address since the write. */
        if (s->fault->address - s->result->heap_start < s->result->heap_now)
            fputs("an address that was past the heap's end at that time: ", out);
        say_place(s, s->fault->address);
        break;
    case FAULT_TOO_SMALL:
        fprintf(out,
                "returned a wrong block: the heap has only %" PRIu64 " bytes, but %" PRIu64
                " were live",
                s->result->heap_now, s->outcome->peak_bytes);
        break;
    case FAULT_CHECK:
        fputs(s->e->inspection.checker == CHECKER_SILENT
                  ? "printed something, although it printed nothing right after mm_init"
              : s->e->inspection.checker == CHECKER_ZERO
                  ? "returned nonzero, although it returned 0 right after mm_init"
                  : "returned 0: the heap is inconsistent",
              out);
        break;
    case FAULT_CRASH:
        say_crash(s);
        break;
    case FAULT_EXIT:
        fprintf(out, "called exit(%d)", s->fault->code);
        break;
    case FAULT_HANG:
        if (s->fault->blocked)
            fprintf(out,
                    "timed out: it did not return within %g s, and used little CPU time (see "
                    "--timeout)",
                    WALL_FACTOR * s->result->timeout);
        else
            fprintf(out, "timed out: it did not return within %g s (see --timeout)",
                    s->result->timeout);
        break;
    case FAULT_MEMORY:
        fprintf(
            out,
            "was running when the process exceeded the limit of %d MiB of memory outside the heap",
            SANDBOX_MEMORY_MIB);
        break;
    case FAULT_SLOW:
        fprintf(
            out,
            "was running when the allocator exceeded the total time limit of %g s (see --budget)",
            s->options->budget);
        break;
    }
}

/* ---- The explanation ---- */

static void say_request(const message_t *s)
{
    fprintf(s->out, "\n    The failing request is %s:%" PRIu32 ": %s", s->path, s->request.line,
            s->at.activity == IN_INIT ? "before " : "");
    trace_print_request(s->out, s->request);
}

static void say_block(const message_t *s, const block_t *block)
{
    if (block->alloc_line == 0 || block->address == 0)
        return;
    fprintf(s->out, "\n    Block %" PRIu32 " has %" PRIu64 " bytes at ", block->id, block->size);
    say_place(s, block->address);
    fprintf(s->out, ", allocated at trace line %" PRIu32, block->alloc_line);
    if (block->resize_line != 0)
        fprintf(s->out, ", resized at line %" PRIu32, block->resize_line);
}

static void say_when(const message_t *s)
{
    static const char *const PASSES[] = {[PASS_SECOND] = "the second pass",
                                         [PASS_TIMED] = "the timed pass",
                                         [PASS_LAST] = "the pass after timing"};
    text_t text;
    FILE *const out = text_open(&text);
    if (s->fault->noticed_line > s->request.line)
        fprintf(out, " The damage was first noticed at trace line %" PRIu32 ".",
                s->fault->noticed_line);
    if (s->at.pass != PASS_FIRST && s->at.allocator == MM)
        fprintf(out, " The first pass over the trace succeeded; this failure is in %s.",
                PASSES[s->at.pass]);
    if (s->outcome->clues != NULL)
        evidence_print_fixes(out, s->outcome->clues);
    if (*text_close(&text) != '\0')
        fprintf(s->out, "\n   %s", text.bytes);
    free(text.bytes);
}

static void say_other_size(const message_t *s)
{
    if (s->e->size_note.kind == SIZE_FAILS_DIFFERENTLY)
        fputs("\n    This is the 64-bit build. As 32-bit it gets further, and then fails "
              "differently: "
              "--bits 32 shows how.",
              s->out);
}

static void say_course_view(const message_t *s)
{
    const course_view_t view = s->outcome->course_view;
    if (view == COURSE_PASSES)
        fprintf(s->out,
                "\n    The course's driver would miss this bug: the trace passes when run as that "
                "driver runs it. %s",
                s->options->strict ? "It fails here because of --strict."
                                   : "The score is not affected.");
    else if (view == COURSE_IGNORES)
        fputs("\n    The course's driver does not check for this damage, but this driver always "
              "counts it as a failure.",
              s->out);
    else if (view == COURSE_ELSEWHERE)
        fprintf(s->out,
                "\n    When run as the course's driver runs it, the trace fails at line %" PRIu32
                ".",
                s->outcome->course_line);
    else if (view == COURSE_ONLY && s->fault->kind != FAULT_SLOW)
        fputs("\n    This happened only when the traces ran as in the course's driver: with the "
              "course's memlib.c, and all in one process.",
              s->out);
}

static void say_argument(FILE *out, const char *option, const char *argument)
{
    fputs(option, out);
    quote_shell(out, argument);
}

static void say_command(const message_t *s)
{
    const options_t *const options = s->options;
    const evaluation_t *const e = s->e;
    say_argument(s->out, "\n    gdb --args ", options->argv[0]);
    fputs(" --no-fork", s->out);
    if (!e->source.builtin)
        say_argument(s->out, *e->source.name == '-' ? " ./" : " ", e->source.name);
    if (options->course != NULL)
        say_argument(s->out, " --course ", options->course);
    if (e->bits != NATIVE_BITS || options->bits != 0 || e->course.bits == 32)
        fprintf(s->out, " --bits %" PRIu32, e->bits);
    if (options->debug)
        fputs(" --debug", s->out);
    if (s->at.activity != IN_INIT && s->request.kind != OP_WRITE && s->at.pass != PASS_TIMED)
        fprintf(s->out, " --break %" PRIu32, s->request.line);
    if (options->check_every != 0 && checker_is_usable(e->inspection.checker))
        fputs(" --check", s->out);
    if (options->heap_limit != 0)
        fprintf(s->out, " --heap %zu", options->heap_limit);
    if (options->touch)
        fputs(" --touch", s->out);
    if (s->at.allocator >= FIRST_PEER)
        say_argument(s->out, " --vs ", options->peers.items[s->at.allocator - FIRST_PEER]);
    say_argument(s->out, " -f ", s->path);
}

static void say_error(const message_t *s)
{
    say_failing_call(s);
    fputc(' ', s->out);
    say_fault(s);
}

static void say_cause(const message_t *s)
{
    const outcome_t *const outcome = s->outcome;
    if (outcome->clues != NULL && outcome->clues->cause != CAUSE_NONE) {
        evidence_print_cause(s->out, s->e, outcome->clues);
    } else if (outcome->waste != NULL) {
        fputs("\nCause: the heap reached its limit.", s->out);
        findings_print_largest(s->out, outcome->waste);
    } else {
        fputs("\nFailure: ", s->out);
        say_error(s);
    }
    if (outcome->clues != NULL)
        evidence_print_end(s->out, s->e, outcome->clues);
    say_request(s);
}

static void say_blocks(const message_t *s)
{
    say_block(s, &s->result->block);
    if (s->fault->affected_block.alloc_line != s->result->block.alloc_line)
        say_block(s, &s->fault->affected_block);
}

static void say_conditions(const message_t *s)
{
    say_when(s);
    say_course_view(s);
    say_other_size(s);
    if (s->outcome->course_view != COURSE_ONLY) /* the command would not repeat this failure */
        say_command(s);
}

/* ---- The interface ---- */

static char *text_of(void (*say)(const message_t *), const options_t *options,
                     const evaluation_t *e, size_t number)
{
    const outcome_t *const outcome = &e->outcomes[number];
    const result_t *const result = &outcome->result;
    text_t text;
    say(&(message_t){text_open(&text), options, e, e->traces.paths.items[number], outcome, result,
                     &result->fault, result->at, result->request});
    return text_close(&text);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; (text = strchr(text, '\n')) != NULL; text++)
        count++;
    return count;
}

/* The one trace that is explained, or SIZE_MAX. */
static size_t explained_trace(const evaluation_t *e)
{
    size_t failed = SIZE_MAX;
    size_t latent = SIZE_MAX;
    for (size_t i = evaluation_outcome_count(e); i-- > 0;) {
        if (e->outcomes[i].clues != NULL)
            return i;
        failed = e->outcomes[i].kind == OUTCOME_FAILED ? i : failed;
        latent = outcome_is_latent(&e->outcomes[i]) ? i : latent;
    }
    return failed != SIZE_MAX ? failed : latent;
}

char *explain_cause(const options_t *options, const evaluation_t *e)
{
    const size_t number = explained_trace(e);
    if (number == SIZE_MAX)
        return NULL;
    char *const cause = text_of(say_cause, options, e, number);
    char *const blocks = text_of(say_blocks, options, e, number);
    char *const conditions = text_of(say_conditions, options, e, number);
    const bool has_room =
        count_lines(cause) + count_lines(blocks) + count_lines(conditions) <= MAX_LINES_SHOWN;
    char *const text = must_format("%s%s%s", cause + 1, has_room ? blocks : "", conditions);
    free(conditions);
    free(blocks);
    free(cause);
    return text;
}

/* Returns `text` followed by the explanation, and frees `text`. */
static char *with_cause(char *text, const options_t *options, const evaluation_t *e)
{
    char *const cause = explain_cause(options, e);
    char *const both = must_format("%s\n%s", text, cause);
    free(cause);
    free(text);
    return both;
}

char *explain_outcome(const options_t *options, const evaluation_t *e, size_t number)
{
    const outcome_t *const outcome = &e->outcomes[number];
    const remark_t *const remark = &outcome->remark;
    const char *const path = e->traces.paths.items[number];
    if (outcome->kind == OUTCOME_VALID && !outcome_is_latent(outcome))
        return NULL;
    if (outcome->kind == OUTCOME_NO_TIME)
        return must_format(
            "%s was not run: the allocator exceeded the total time limit of %g s (see --budget)",
            path, options->budget);
    if (outcome->kind == OUTCOME_REFUSED || outcome->kind == OUTCOME_SKIPPED)
        return remark->line != 0
                   ? must_format("%s:%" PRIu32 ": %s", path, remark->line, remark->text)
                   : must_format("%s: %s", path, remark->text);
    char *const error = text_of(say_error, options, e, number);
    char *const line = must_format("%s [trace %zu, line %" PRIu32 "]: %s",
                                   outcome_is_latent(outcome) ? "LATENT BUG" : "ERROR", number,
                                   outcome->result.request.line, error);
    free(error);
    return number == explained_trace(e) ? with_cause(line, options, e) : line;
}

char *explain_first(const options_t *options, const evaluation_t *e)
{
    for (size_t i = 0; i < evaluation_outcome_count(e); i++) {
        const outcome_kind_t kind = e->outcomes[i].kind;
        if (kind == OUTCOME_FAILED && i != explained_trace(e))
            return with_cause(explain_outcome(options, e, i), options, e);
        if (kind != OUTCOME_VALID && kind != OUTCOME_SKIPPED)
            return explain_outcome(options, e, i);
    }
    return must_copy(e->error);
}

char *explain_latent(const options_t *options, const evaluation_t *e)
{
    const size_t explained = explained_trace(e);
    if (explained != SIZE_MAX && outcome_is_latent(&e->outcomes[explained]))
        return explain_outcome(options, e, explained);
    for (size_t i = 0; i < evaluation_outcome_count(e); i++)
        if (outcome_is_latent(&e->outcomes[i]))
            return explain_outcome(options, e, i);
    return NULL;
}

char *explain_briefly(char *text)
{
    char *end = text != NULL ? strchr(text, '\n') : NULL;
    if (end != NULL && end != text && end[-1] == ':') /* it only introduces the next line */
        end = strchr(end + 1, '\n');
    if (end != NULL)
        *end = '\0';
    return text;
}
