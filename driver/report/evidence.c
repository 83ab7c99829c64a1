#include "evidence.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "words.h"

enum { LONGEST_QUOTE = 100, BRIEF_FRAMES = 5 };

typedef struct {
    FILE *out;
    const evaluation_t *e;
    const clues_t *clues;
} context_t;

/* ---- The allocator's lines ---- */

/* Without control characters, and cut between characters if it is long. */
static void say_text(FILE *out, const char *text)
{
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    size_t shown = smaller_of(length, LONGEST_QUOTE);
    while (shown < length && shown > 0 && (text[shown] & 0xC0) == 0x80)
        shown--;
    fputs(": ", out);
    for (size_t i = 0; i < shown; i++)
        fputc((unsigned char)text[i] < ' ' ? ' ' : text[i], out);
    fputs(shown < length ? "..." : "", out);
}

static const symbol_t *symbol_at(const clues_t *clues, site_t site)
{
    const symbol_t *symbol = clues->symbols;
    while (symbol->site != site)
        symbol++;
    return symbol;
}

static void say_code(const context_t *a, const callers_t *code, size_t most)
{
    const char *link = "in";
    for (size_t i = 0; i < most && code->frames[i] != 0; i++) {
        if (i > 1 && code->frames[i] == code->frames[i - 1])
            continue;
        const symbol_t *const symbol = symbol_at(a->clues, code->frames[i]);
        if (symbol->line == 0)
            continue;
        fprintf(a->out, "\n        %s %s (%s:%" PRIu32 ")", link, symbol->function, symbol->file,
                symbol->line);
        if (*symbol->text != '\0')
            say_text(a->out, symbol->text);
        link = "from";
    }
    if (*link == 'i')
        fputs("\n        (at a line that addr2line, from binutils, did not give)", a->out);
}

/* ---- Accesses ---- */

static void say_moment(const context_t *a, moment_t moment)
{
    if (moment.activity == IN_INIT) {
        fputs("mm_init", a->out);
        return;
    }
    fputs(moment.activity == IN_CHECK ? "the check after mm_" : "mm_", a->out);
    words_request(a->out, moment.request);
    fprintf(a->out, " at line %" PRIu32, moment.request.line);
}

static void say_where(const context_t *a, const access_t *access)
{
    fprintf(a->out, "%" PRIu64 " byte%s at ", access->size, access->size == 1 ? "" : "s");
    words_place(a->out, a->e, &a->clues->watched, access->heap_size, access->address);
}

static void say_value(const context_t *a, const access_t *read)
{
    const uint64_t offset = read->value - a->clues->watched.heap_start;
    if (offset <= read->heap_size)
        fprintf(a->out, "a pointer to heap offset %" PRIu64, offset);
    else if (read->value < 1 << 24)
        fprintf(a->out, "the value %" PRIu64, read->value);
    else
        fprintf(a->out, "the value %#" PRIx64, read->value);
}

static void say_payload(const context_t *a, const origin_t *origin)
{
    fprintf(a->out, "block %" PRIu32 "'s %s, from byte %" PRIu32, origin->moment.request.id,
            origin->writer == BY_USER ? "live payload" : "old payload", origin->byte);
}

/* Finishes a sentence on a read by saying what had put its value there. */
static void say_writer(const context_t *a, const access_t *read)
{
    const origin_t *const origin = &read->origin;
    if (!read->in_heap) {
        fputc('.', a->out);
    } else if (origin->writer == BY_NOTHING) {
        fputs(", which nothing had written.", a->out);
    } else if (origin->writer != BY_ALLOCATOR) {
        fputs(", which is the user's data: ", a->out);
        say_payload(a, origin);
        fputc('.', a->out);
    } else {
        fputc(':', a->out);
    }
}

static void say_last_write(const context_t *a, const origin_t *origin)
{
    fputs(" last written during ", a->out);
    say_moment(a, origin->moment);
    fputc(':', a->out);
    say_code(a, &origin->code, BRIEF_FRAMES);
}

/* Its callers are left out if they are those of the access that it `serves`. */
static void say_read(const context_t *a, const access_t *read, const access_t *serves)
{
    say_value(a, read);
    fputs(", in ", a->out);
    say_where(a, read);
    say_writer(a, read);
    const bool same_callers = memcmp(read->code.frames + 1, serves->code.frames + 1,
                                     sizeof read->code - sizeof(site_t)) == 0;
    say_code(a, &read->code, same_callers ? 1 : BRIEF_FRAMES);
    if (read->in_heap && read->origin.writer == BY_ALLOCATOR) {
        fputs("\n      That was", a->out);
        say_last_write(a, &read->origin);
    }
}

static void say_source(const context_t *a, const evidence_t *evidence)
{
    if (evidence->source.kind == ACCESS_NONE)
        return;
    static const char *const INFLUENCES[] = {[SAME_POINTER] = "That call had read",
                                             [SETS_ADDRESS] = "Its address comes from",
                                             [SETS_SIZE] = "Its size comes from"};
    fprintf(a->out, "\n      %s ", INFLUENCES[evidence->source.influence]);
    if (evidence->source.serial == a->clues->first_wrong.access.serial)
        fputs("what the first wrong access read.", a->out);
    else
        say_read(a, &evidence->source, &evidence->access);
}

static void say_first_wrong(const context_t *a)
{
    const access_t *const access = &a->clues->first_wrong.access;
    fputs("\n    The first wrong access came during ", a->out);
    say_moment(a, access->moment);
    fprintf(a->out, ":\n      It %s ", access->kind == ACCESS_READ ? "read" : "wrote");
    say_where(a, access);
    if (access->kind == ACCESS_READ) {
        say_writer(a, access);
    } else if (!access->in_heap) {
        fputs(access->address - a->clues->watched.heap_start < access->heap_size
                  ? ", and so beyond the break."
                  : ".",
              a->out);
    } else if (access->origin.writer == BY_USER) {
        fputs(", over ", a->out);
        say_payload(a, &access->origin);
        fputc('.', a->out);
    } else {
        fputs(", over a part of the payload that realloc has to keep.", a->out);
    }
    say_code(a, &access->code, MAX_FRAMES);
    say_source(a, &a->clues->first_wrong);
}

static void say_last(const context_t *a)
{
    const clues_t *const clues = a->clues;
    const access_t *const last = &clues->last.access;
    const fault_kind_t kind = clues->watched.fault.kind;
    FILE *const out = a->out;
    if (last->kind == ACCESS_READ || last->kind == ACCESS_WRITE) {
        if (last->serial == clues->first_wrong.access.serial) {
            fputs("\n    That access is the one that crashed.", out);
            return;
        }
        fprintf(out, "\n    The crash came on %s ",
                last->kind == ACCESS_READ ? "reading" : "writing");
        say_where(a, last);
        fputc(':', out);
    } else if (last->kind == ACCESS_COPY) {
        fprintf(out, "\n    realloc copied %" PRIu64 " bytes of the payload:", last->size);
    } else if (last->kind == ACCESS_RETURN) {
        if (clues->last.source.kind == ACCESS_NONE && clues->header.kind == ACCESS_NONE)
            return;
        fputs("\n    The payload that it returned lies at ", out);
        words_place(out, a->e, &clues->watched, last->heap_size, last->address);
        fputc('.', out);
    } else {
        fprintf(out, "\n    It %s %s",
                kind == FAULT_HANG   ? "is stuck"
                : kind == FAULT_EXIT ? "exited"
                                     : "crashed",
                last->kind == ACCESS_STOP ? "here" : "at or just after this line");
        fprintf(out, clues->depth >= DEEP_CALLS ? ", %" PRIu32 " calls deep:" : ":", clues->depth);
    }
    if (last->kind != ACCESS_RETURN)
        say_code(a, &last->code, MAX_FRAMES);
    say_source(a, &clues->last);
    if (clues->header.kind != ACCESS_NONE) {
        fputs("\n      The 4 bytes before it hold ", out);
        say_value(a, &clues->header);
        fputc(',', out);
        say_last_write(a, &clues->header.origin);
    }
    if (clues->loop_read.kind != ACCESS_NONE) {
        fputs("\n      Of all that the loop reads, the newest is ", out);
        say_read(a, &clues->loop_read, last);
    }
}

/* ---- What the reruns showed ---- */

static void say_rerun(const context_t *a)
{
    const clues_t *const clues = a->clues;
    if (clues->rerun == RERUN_NOT_BUILT) {
        fputs("\n    There is no source line, since the compiler could not make the watched build.",
              a->out);
    } else if (clues->rerun == RERUN_TOO_SLOW) {
        fputs("\n    There is no source line, since the watched build ran out of time or memory: "
              "--shrink "
              "gives a"
              " shorter trace.",
              a->out);
    } else if (clues->rerun == RERUN_PASSED && clues->no_optimisation != CURES) {
        fputs("\n    There is no source line, since the watched build passes this trace.", a->out);
    } else if (clues->rerun == RERUN_OTHER) {
        fputs("\n    What follows is from the watched build, which fails in another way, during ",
              a->out);
        say_moment(a, (moment_t){clues->watched.at.activity, clues->watched.request});
        fputc('.', a->out);
    }
}

static void say_remedies(const context_t *a)
{
    const clues_t *const clues = a->clues;
    if (clues->no_strict_aliasing == CURES)
        fputs("\n    It passes without optimisation, and also with -fno-strict-aliasing: look for "
              "bytes"
              " that are written as one type and read as another.",
              a->out);
    else if (clues->no_optimisation == CURES)
        fputs(
            "\n    It passes without optimisation, which points to undefined behaviour: look for a"
            " variable used before it is set, a missing return, or signed overflow.",
            a->out);
    if (clues->fresh_globals == CURES)
        fputs("\n    The same pass is right in a new process: does mm_init reset every global?",
              a->out);
    else if (clues->fresh_globals == DOES_NOT_CURE)
        fputs(
            "\n    It fails in a new process too, so the cause is not a global: this pass has other"
            " payloads, and the heap keeps its old bytes.",
            a->out);
}

void evidence_print(FILE *out, const evaluation_t *e, const clues_t *clues)
{
    const context_t a = {out, e, clues};
    say_remedies(&a);
    say_rerun(&a);
    if (clues->first_wrong.access.kind != ACCESS_NONE)
        say_first_wrong(&a);
    if (clues->last.access.kind != ACCESS_NONE)
        say_last(&a);
}
