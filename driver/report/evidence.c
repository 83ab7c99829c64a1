#include "evidence.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "driver/diagnose/tags.h"
#include "words.h"

enum { LONGEST_QUOTE = 100 };

typedef struct {
    FILE *out;
    const evaluation_t *e;
    const clues_t *clues;
} context_t;

/* ---- The allocator's lines ---- */

/* Prints a source line without control characters. A long line is cut at a UTF-8 character
 * boundary. */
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

/* The frames that have a source line, innermost first. Repeated recursive calls appear once. */
typedef struct {
    const symbol_t *all[MAX_FRAMES];
    size_t count;
} frames_t;

static frames_t frames_of(const clues_t *clues, const callers_t *code)
{
    frames_t frames = {0};
    for (size_t i = 0; i < MAX_FRAMES && code->frames[i] != 0; i++) {
        const symbol_t *symbol = clues->symbols;
        while (symbol->site != code->frames[i])
            symbol++;
        if (symbol->line != 0 && (i < 2 || code->frames[i] != code->frames[i - 1]))
            frames.all[frames.count++] = symbol;
    }
    return frames;
}

/* The function to name in a message. A helper that only returns a value, such as a block's size, is
 * skipped in favour of its caller. */
static const char *function_of(const context_t *a, const callers_t *code)
{
    const frames_t frames = frames_of(a->clues, code);
    size_t first = 0;
    while (first + 1 < frames.count && strncmp(frames.all[first]->text, "return ", 7) == 0)
        first++;
    return frames.count != 0 ? frames.all[first]->function : "the allocator";
}

static void say_frames(const context_t *a, const frames_t *frames, size_t first)
{
    for (size_t i = first; i < frames->count; i++)
        fprintf(a->out, "%s%s (%s:%" PRIu32 ")", i != first ? ", from " : "",
                frames->all[i]->function, frames->all[i]->file, frames->all[i]->line);
}

static void say_moment(const context_t *a, moment_t moment)
{
    if (moment.activity == IN_INIT) {
        fputs("mm_init", a->out);
        return;
    }
    fputs(moment.activity == IN_CHECK ? "the check after mm_" : "mm_", a->out);
    words_request(a->out, moment.request);
    fprintf(a->out, " at trace line %" PRIu32, moment.request.line);
}

/* Two lines: the source line, and then its callers and the request. */
static void say_code(const context_t *a, const callers_t *code, moment_t moment)
{
    const frames_t frames = frames_of(a->clues, code);
    fputs("\n        in ", a->out);
    if (frames.count == 0) {
        fputs("an unknown line (addr2line, part of binutils, did not give one)", a->out);
    } else {
        say_frames(a, &(frames_t){{frames.all[0]}, 1}, 0);
        if (*frames.all[0]->text != '\0')
            say_text(a->out, frames.all[0]->text);
    }
    fputs(frames.count > 1 ? "\n        from " : "\n        ", a->out);
    say_frames(a, &frames, 1);
    fputs(frames.count > 1 ? ", during " : "during ", a->out);
    say_moment(a, moment);
}

/* ---- Places and values ---- */

static void say_place(const context_t *a, const access_t *access, wide_t address)
{
    words_place(a->out, a->e, &a->clues->instrumented, access->heap_size, address);
}

static void say_bytes(const context_t *a, const access_t *access)
{
    fprintf(a->out, "%" PRIu64 " byte%s at ", access->size, access->size == 1 ? "" : "s");
    say_place(a, access, access->address);
}

static void say_value(const context_t *a, const access_t *read)
{
    const uint64_t offset = read->value - a->clues->instrumented.heap_start;
    if (offset <= read->heap_size)
        fprintf(a->out, "%#" PRIx64 " (a pointer to heap offset %" PRIu64 ")", read->value, offset);
    else if (read->value > 9 && read->value < 1 << 24)
        fprintf(a->out, "%#" PRIx64 " (%" PRIu64 ")", read->value, read->value);
    else
        fprintf(a->out, "%#" PRIx64, read->value);
}

static void say_tag(const context_t *a, const access_t *tag)
{
    fprintf(a->out, "%#" PRIx64 " (size %" PRIu64 ", %s)", tag->value, tag_size(tag->value),
            tag_is_allocated(tag->value) ? "allocated" : "free");
}

/* Says what the accessed bytes are, when the allocator did not write them. */
static void say_owner(const context_t *a, const access_t *access)
{
    const origin_t *const origin = &access->origin;
    if (!access->in_heap)
        return;
    if (origin->writer == BY_NOTHING)
        fputs(", which the allocator had never written", a->out);
    else
        fprintf(a->out, ", which is byte %" PRIu32 " of block %" PRIu32 "'s %s", origin->byte,
                origin->moment.request.id,
                origin->writer == BY_USER ? "live payload"
                                          : "freed payload, and still held the user's data");
}

/* Ends a sentence about a word of memory by saying which code last wrote it. */
static void say_writer(const context_t *a, const access_t *word, const char *name)
{
    if (word->origin.writer != BY_ALLOCATOR) {
        say_owner(a, word);
        fputs(word->is_global ? ", which had never been set." : ".", a->out);
        return;
    }
    fprintf(a->out, ". %s was last written:", name);
    say_code(a, &word->origin.code, word->origin.moment);
}

/* ---- The cause ---- */

static void say_overlapping_copy(const context_t *a, const access_t *copy)
{
    fprintf(a->out, "%s called memcpy with two ranges that overlap: it copied ",
            function_of(a, &copy->code));
    say_bytes(a, copy);
    fputs(" to ", a->out);
    say_place(a, copy, copy->value);
    fputs(". Use memmove: in a test with memmove, the payload was preserved.", a->out);
    say_code(a, &copy->code, copy->moment);
}

static void say_old_global(const context_t *a, const access_t *read)
{
    fprintf(a->out, "%s used a global that mm_init did not reset, so it still held ",
            function_of(a, &read->code));
    say_value(a, read);
    fputs(" from an earlier run of the trace.", a->out);
    say_code(a, &read->code, read->moment);
}

static void say_block(const context_t *a, const block_state_t *block)
{
    const access_t *const header = &block->header;
    const wide_t start = header->address + header->size;
    const bool allocated = tag_is_allocated(header->value);
    fprintf(a->out, "%s%s block of %" PRIu64 " bytes at ", block->address > start ? "inside " : "",
            block->kind == BLOCK_COALESCED ? "a larger, coalesced free"
            : allocated                    ? "an allocated"
                                           : "a free",
            tag_size(header->value));
    say_place(a, header, start);
}

static void say_header_writer(const context_t *a, const access_t *header)
{
    fprintf(a->out, "%#" PRIx64, header->value);
    say_writer(a, header, "That");
}

static void say_wrong_block(const context_t *a, const block_state_t *block)
{
    const moment_t moment = a->clues->first.moment;
    const bool inside = block->address > block->header.address + block->header.size;
    fprintf(a->out, "%s chose ", function_of(a, &block->reader));
    if (inside) {
        fputs("a block at ", a->out);
        say_place(a, &block->header, block->address);
        fputs(", but that address was ", a->out);
    }
    say_block(a, block);
    if (block->kind == BLOCK_TOO_SMALL)
        fprintf(a->out, ", too small for a request of %" PRIu64, moment.request.size);
    else if (block->kind == BLOCK_LIVE)
        fputs(", which holds a live payload", a->out);
    fputc('.', a->out);
    say_code(a, &block->reader, moment);
    fprintf(a->out, "\n    Before this call, the header of %s held ",
            inside ? "the larger block" : "that block");
    say_header_writer(a, &block->header);
}

static void say_other_tag(const context_t *a, const bad_tags_t *tags)
{
    static const char *const PHRASES[] = {[TAGS_NO_HEADER] = "the next header would be at ",
                                          [TAGS_EARLY_END] = "the next header, at ",
                                          [TAGS_FOOTER] = "its footer would be at ",
                                          [TAGS_PAYLOAD_IN_FREE] = "that block includes "};
    const access_t *const other = &tags->other;
    if (tags->kind == TAGS_PAST_END) {
        fprintf(a->out, "that block would end past the heap's %" PRIu64 " bytes", other->heap_size);
        return;
    }
    fputs(PHRASES[tags->kind], a->out);
    say_place(a, other, other->address);
    if (tags->kind == TAGS_EARLY_END) {
        fprintf(a->out, ", has size 0, though the heap has %" PRIu64 " bytes", other->heap_size);
    } else if (other->origin.writer == BY_ALLOCATOR) {
        fputs(", which held ", a->out);
        say_tag(a, other);
    } else {
        say_owner(a, other);
    }
}

/* The tag that was written later comes first, since it is the one that made them disagree. */
static void say_bad_tags(const context_t *a, const bad_tags_t *tags)
{
    const bool has_other = tags->kind != TAGS_PAST_END && tags->other.origin.writer == BY_ALLOCATOR;
    const bool other_first = has_other && tags->other.origin.order > tags->header.origin.order;
    const origin_t *const newer = other_first ? &tags->other.origin : &tags->header.origin;
    const origin_t *const older = other_first ? &tags->header.origin : &tags->other.origin;
    fputs("after ", a->out);
    say_moment(a, tags->header.moment);
    fputs(", the header at ", a->out);
    say_place(a, &tags->header, tags->header.address);
    fputs(" held ", a->out);
    say_tag(a, &tags->header);
    fputs(", but ", a->out);
    say_other_tag(a, tags);
    fprintf(a->out, ". The %s was written:", other_first ? "second of these words" : "header");
    say_code(a, &newer->code, newer->moment);
    if (has_other) {
        fprintf(a->out, "\n    The %s was written earlier:", other_first ? "header" : "other word");
        say_code(a, &older->code, older->moment);
    }
}

static void say_wrong_read(const context_t *a, const access_t *read)
{
    fprintf(a->out, "%s read ", function_of(a, &read->code));
    say_bytes(a, read);
    say_owner(a, read);
    if (read->value != 0 || read->in_heap) {
        fputs(", and used the value ", a->out);
        say_value(a, read);
    }
    fputs(read->influence == SETS_ADDRESS ? " to compute an address."
          : read->influence == SETS_SIZE  ? " to compute a size."
                                          : ".",
          a->out);
    say_code(a, &read->code, read->moment);
}

static void say_wrong_write(const context_t *a, const access_t *write)
{
    fprintf(a->out, "%s wrote ", function_of(a, &write->code));
    say_bytes(a, write);
    if (write->origin.writer == BY_USER)
        fprintf(a->out, ", over block %" PRIu32 "'s live payload, starting at byte %" PRIu32,
                write->origin.moment.request.id, write->origin.byte);
    else if (write->in_heap)
        fprintf(a->out, ", over a part of the payload that realloc has to keep%s",
                a->clues->copied
                    ? ""
                    : ". This mm_realloc never copied that payload with memcpy or memmove");
    else if (write->address - a->clues->instrumented.heap_start < write->heap_size)
        fprintf(a->out, ", which goes past the heap's %" PRIu64 " bytes", write->heap_size);
    fputc('.', a->out);
    say_code(a, &write->code, write->moment);
}

static const char *ending_of(const clues_t *clues)
{
    const fault_t *const fault = &clues->instrumented.fault;
    if (fault->kind == FAULT_HANG)
        return fault->blocked ? "was waiting, and did not return" : "was stuck in a loop";
    return fault->kind == FAULT_EXIT ? "exited" : "crashed";
}

static void say_return(const context_t *a, const access_t *end)
{
    const fault_t *const fault = &a->clues->instrumented.fault;
    if (fault->kind == FAULT_INIT || fault->kind == FAULT_NULL) {
        fputs(fault->kind == FAULT_INIT ? "reported failure" : "returned NULL", a->out);
        fputs(", although no call of mem_sbrk had failed", a->out);
    } else if (fault->kind == FAULT_DAMAGE) {
        fputs("returned a damaged payload, and never called memcpy or memmove on the old payload",
              a->out);
    } else {
        fputs("returned ", a->out);
        say_place(a, end, end->address);
        fputs(fault->kind == FAULT_MISALIGNED ? ", which is not aligned"
              : fault->kind == FAULT_OVERLAP  ? ", where the payload overlaps another"
                                              : ", where the payload does not fit in the heap",
              a->out);
    }
}

static void say_failure(const context_t *a, const access_t *end)
{
    FILE *const out = a->out;
    const result_t *const instrumented = &a->clues->instrumented;
    fprintf(out, "%s ", function_of(a, &end->code));
    if (end->kind == ACCESS_READ || end->kind == ACCESS_WRITE) {
        fprintf(out, "crashed on %s ", end->kind == ACCESS_READ ? "reading" : "writing");
        say_bytes(a, end);
    } else if (end->kind == ACCESS_COPY) {
        const wide_t lost =
            instrumented->fault.address - instrumented->fault.affected_block.address;
        fprintf(out, "copied %s%" PRIu64 " bytes of the payload, and byte %" PRIu64 " was lost",
                lost >= end->size ? "only " : "", end->size, lost);
    } else if (end->kind == ACCESS_RETURN) {
        say_return(a, end);
    } else if (end->kind == ACCESS_REFUSED) {
        fprintf(out, "called mem_sbrk(%d), which would fail even if the heap were empty",
                instrumented->refused_sbrk);
    } else {
        fputs(ending_of(a->clues), out);
        if (a->clues->depth >= DEEP_CALLS)
            fprintf(out, ", %" PRIu32 " calls deep", a->clues->depth);
    }
    const bool is_exact = end->kind < ACCESS_RETURN || end->kind == ACCESS_STOP;
    fputs(is_exact ? "." : ", at or just after this line:", out);
    say_code(a, &end->code, end->moment);
}

/* ---- What led to it ---- */

static void say_source(const context_t *a, const access_t *source)
{
    static const char *const INFLUENCES[] = {
        [HEADER_OF_LINK] = "That address is in a free block, whose header is",
        [NEWEST_IN_LOOP] = "Of the words that the loop reads, the one written last holds",
        [SAME_POINTER] = "The pointer to that block was",
        [SETS_ADDRESS] = "The address came from the value",
        [SETS_SIZE] = "The size came from the value"};
    const frames_t frames = frames_of(a->clues, &source->code);
    fprintf(a->out, "\n    %s ", INFLUENCES[source->influence]);
    say_value(a, source);
    if (frames.count != 0)
        fprintf(a->out, ", read by %s (%s:%" PRIu32 ")", frames.all[0]->function,
                frames.all[0]->file, frames.all[0]->line);
    fputs(source->is_global                     ? " from a global"
          : source->influence == HEADER_OF_LINK ? ", at "
                                                : " from ",
          a->out);
    if (!source->is_global)
        say_place(a, source, source->address);
    say_writer(a, source, "That");
}

void evidence_print_cause(FILE *out, const evaluation_t *e, const clues_t *clues)
{
    static void (*const SAY[])(const context_t *,
                               const access_t *) = {[CAUSE_OVERLAPPING_COPY] = say_overlapping_copy,
                                                    [CAUSE_OLD_GLOBAL] = say_old_global,
                                                    [CAUSE_WRONG_READ] = say_wrong_read,
                                                    [CAUSE_WRONG_WRITE] = say_wrong_write,
                                                    [CAUSE_FAILURE] = say_failure};
    const context_t a = {out, e, clues};
    fputs("\nCause: ", out);
    if (clues->cause == CAUSE_BAD_TAGS)
        say_bad_tags(&a, &clues->tags);
    else if (clues->cause == CAUSE_WRONG_BLOCK)
        say_wrong_block(&a, &clues->block);
    else
        SAY[clues->cause](&a, &clues->first);
    if (clues->source.kind != ACCESS_NONE)
        say_source(&a, &clues->source);
    if (clues->block.kind == BLOCK_ONE_WORD) {
        fputs("\n    The word before that payload holds ", out);
        say_header_writer(&a, &clues->block.header);
    } else if (clues->cause != CAUSE_WRONG_BLOCK && clues->block.kind != BLOCK_UNKNOWN) {
        fputs("\n    Before this call, that address was ", out);
        say_block(&a, &clues->block);
        fputs(", with the header ", out);
        say_header_writer(&a, &clues->block.header);
    }
}

/* ---- What the reruns showed ---- */

static void say_later_end(const context_t *a)
{
    const clues_t *const clues = a->clues;
    const access_t *const last = &clues->last;
    const frames_t frames = frames_of(clues, &last->code);
    const fault_kind_t kind = clues->instrumented.fault.kind;
    const frames_t first = frames_of(clues, &clues->first.code);
    const bool same_line = first.count != 0 && frames.count != 0 &&
                           first.all[0]->line == frames.all[0]->line &&
                           same_moment(last->moment, clues->first.moment);
    if (last->kind == ACCESS_NONE || frames.count == 0 || same_line ||
        (kind != FAULT_CRASH && kind != FAULT_HANG && kind != FAULT_EXIT))
        return;
    fprintf(a->out, "\n    Later the allocator %s, in ", ending_of(clues));
    say_frames(a, &frames, 0);
    fputc('.', a->out);
}

void evidence_print_end(FILE *out, const evaluation_t *e, const clues_t *clues)
{
    static const char *const REASONS[] = {
        [RERUN_NOT_BUILT] = "the compiler could not make the instrumented build",
        [RERUN_TOO_SLOW] = "the instrumented build ran out of time or memory (try --shrink)",
        [RERUN_PASSED] = "the allocator passes this trace in the instrumented build"};
    const context_t a = {out, e, clues};
    if (clues->rerun == RERUN_OTHER && clues->cause > CAUSE_OLD_GLOBAL) {
        fputs("\n    This explanation comes from an instrumented build without optimisation. That "
              "build fails in a different way, during ",
              out);
        const result_t *const instrumented = &clues->instrumented;
        say_moment(&a, (moment_t){.activity = instrumented->at.activity,
                                  .request = instrumented->request});
        fputc('.', out);
    } else if (clues->cause != CAUSE_NONE) {
        say_later_end(&a);
    } else if (REASONS[clues->rerun] != NULL && clues->no_optimisation != FIX_WORKS) {
        fprintf(out, "\n    There is no source line, since %s.", REASONS[clues->rerun]);
    }
}

void evidence_print_fixes(FILE *out, const clues_t *clues)
{
    if (clues->no_strict_aliasing == FIX_WORKS)
        fputs(" It passes without optimisation, and also with -fno-strict-aliasing: look for bytes"
              " that are written as one type and read as another.",
              out);
    else if (clues->no_optimisation == FIX_WORKS)
        fputs(" It passes without optimisation: look for undefined behaviour, such as a variable"
              " used before it is set, a missing return, or signed overflow.",
              out);
    if (clues->fresh_globals == FIX_WORKS)
        fputs(" The same pass succeeds in a new process, where every global has its initial value.",
              out);
    else if (clues->fresh_globals == FIX_FAILS)
        fputs(" It also fails in a new process, where every global has its initial value. Unlike "
              "the first pass, it starts with old data in the heap, and has different bytes in its "
              "payloads.",
              out);
}
