#include "findings.h"

#include <inttypes.h>

#include "causes.h"
#include "words.h"

typedef struct {
    FILE *out;
    const char *between; /* printed between sentences */
    const waste_t *waste;
    const finding_t *finding;
} context_t;

static double utilization(const context_t *s, wide_t heap_bytes)
{
    return 100.0 * (double)s->waste->peak_bytes / (double)heap_bytes;
}

/* Ends a sentence whose subject is a simulation. */
static void say_simulated(const context_t *s)
{
    fprintf(s->out, " reaches %.1f%% on this trace; this allocator has %.1f%%.",
            utilization(s, s->finding->simulated_bytes), utilization(s, s->waste->heap_bytes));
}

/* Prints, for example: 96 bytes at heap offset 400, between block 3 and block 9. */
static void say_span(const context_t *s)
{
    const finding_t *const finding = s->finding;
    const neighbours_t *const around = &finding->neighbours;
    fprintf(s->out, "%" PRIu64 " bytes at heap offset %" PRIu64 ", between ", finding->size,
            finding->start);
    if (around->before.line == 0)
        fputs("the heap's start", s->out);
    else
        fprintf(s->out, "block %" PRIu32, around->before.id);
    if (around->after.line == 0)
        fputs(" and the heap's end", s->out);
    else
        fprintf(s->out, " and block %" PRIu32, around->after.id);
    if (around->vacated.line != 0 && !finding->span_is_old_block)
        fprintf(s->out, "; block %" PRIu32 " was there until line %" PRIu32, around->vacated.id,
                around->vacated.line);
    fputc('.', s->out);
}

static void say_growth(const context_t *s)
{
    fprintf(s->out, " needed %" PRIu64 " bytes, and the heap grew by %" PRIu64 ".",
            s->finding->needed, s->finding->grown);
}

static void say_overhead(const context_t *s)
{
    if (s->waste->same_size_blocks == 0)
        fputs(" did not allocate a block.", s->out);
    else
        fprintf(s->out, " took a block of %" PRIu64 " bytes; %" PRIu64 " such %s live at the peak.",
                s->finding->needed, s->waste->same_size_blocks,
                s->waste->same_size_blocks == 1 ? "block was" : "blocks were");
    if (4 * s->waste->base >= s->finding->bytes)
        fprintf(s->out, "%s%" PRIu64 " bytes come before the first block.", s->between,
                s->waste->base);
}

static void say_no_reuse(const context_t *s)
{
    say_growth(s);
    fprintf(s->out, "%sBut nothing was live in the ", s->between);
    say_span(s);
    fprintf(s->out,
            "%sBlocks freed in this trace: %" PRIu64
            ". None was used again, here or in a small test.",
            s->between, s->waste->freed_blocks);
}

/* The results of all the probes are printed on one line. */
static void say_no_split(const context_t *s)
{
    const struct {
        bool seen;
        const char *text;
    } probes[] = {
        {s->waste->malloc_no_split,
         "malloc used a whole free block for a request of one eighth of its size"},
        {s->waste->shrink_no_split, "realloc shrank a block, and the rest was never used again"},
        {s->waste->growth_no_split,
         "realloc grew a block a little, and took all of the next free block"}};
    fprintf(s->out, " needed %" PRIu64 " bytes, and took %" PRIu64 " at heap offset %" PRIu64 ".",
            s->finding->needed, s->finding->size, s->finding->start);
    const char *before = s->between;
    for (size_t i = 0; i < sizeof probes / sizeof *probes; i++)
        if (probes[i].seen) {
            fprintf(s->out, "%sIn a small test, %s.", before, probes[i].text);
            before = " ";
        }
}

static void say_no_merge(const context_t *s)
{
    const coalescing_t coalesces = s->waste->coalesces;
    say_growth(s);
    fprintf(s->out, "%sBut there were adjacent free blocks in the ", s->between);
    say_span(s);
    fprintf(s->out, "%sIn a small test, a freed block was not coalesced with the free block %s it.",
            s->between,
            coalesces.before  ? "after"
            : coalesces.after ? "before"
                              : "before it, nor with the one after");
}

static void say_missed_fit(const context_t *s)
{
    say_growth(s);
    fprintf(s->out, "%sBut there was no live block in the ", s->between);
    say_span(s);
}

static void say_overgrowth(const context_t *s)
{
    const finding_t *const finding = s->finding;
    if (finding->op == 0)
        fprintf(s->out,
                " needed %" PRIu64
                " bytes, and since the start of mm_init the heap grew by %" PRIu64 ".",
                finding->needed, finding->grown + s->waste->base);
    else
        say_growth(s);
    if (finding->top != 0)
        fprintf(s->out, "%sThe heap already ended with %" PRIu64 " free bytes.", s->between,
                finding->top);
    if (finding->size != 0)
        fprintf(s->out, "%sThat left %" PRIu64 " bytes unused, at heap offset %" PRIu64 ".",
                s->between, finding->size, finding->start);
}

/* Says how much room a copied block had at its old address. */
static void say_room(const context_t *s)
{
    const finding_t *const finding = s->finding;
    if (finding->span_is_old_block) {
        fputs("It had no room to grow there", s->out);
        if (finding->neighbours.after.line != 0)
            fprintf(s->out, ", before block %" PRIu32, finding->neighbours.after.id);
        fputc('.', s->out);
        if (s->waste->moves_last)
            fputs(" In a small test, even the last block was copied, although the heap could have "
                  "grown after it.",
                  s->out);
        return;
    }
    if (finding->size >= finding->needed)
        fprintf(s->out, "It had room for %" PRIu64 " bytes there.", finding->size);
    else
        fputs("It was the last block, so the heap could have grown after it.", s->out);
    fprintf(s->out, " Unnecessary copies in this trace: %" PRIu64 ".", s->waste->needless_copies);
}

static void say_realloc(const context_t *s)
{
    const finding_t *const finding = s->finding;
    fprintf(s->out,
            " needed %" PRIu64 " bytes, and copied the block from heap offset %" PRIu64 ".%s",
            finding->needed, finding->start, s->between);
    say_room(s);
    if (finding->simulated_bytes != 0) {
        fprintf(s->out, "%sA simulated best fit with the changes below", s->between);
        say_simulated(s);
    }
}

static void say_best_fit(const context_t *s)
{
    fprintf(s->out, "%sA simulated best fit", s->between);
    say_simulated(s);
}

static void say_poor_fit(const context_t *s)
{
    fprintf(s->out, " needed %" PRIu64 " bytes, and took them from a free block of %" PRIu64 ".",
            s->finding->needed, s->finding->chosen);
    fprintf(s->out, "%sThe best fit was the ", s->between);
    say_span(s);
    say_best_fit(s);
}

static void say_small_pieces(const context_t *s)
{
    const finding_t *const finding = s->finding;
    say_growth(s);
    fputs(s->between, s->out);
    if (finding->span_is_old_block)
        fputs("The block had no room to grow, so it moved and left a hole of ", s->out);
    else
        fprintf(s->out, "%" PRIu64 " bytes were free, in %" PRIu64 " %s. The largest was the ",
                finding->free_bytes, finding->free_blocks,
                finding->free_blocks == 1 ? "piece" : "pieces");
    say_span(s);
}

static void say_mixed_sizes(const context_t *s)
{
    say_small_pieces(s);
    fprintf(s->out, "%sA simulated best fit that keeps small blocks apart", s->between);
    say_simulated(s);
}

static void say_fragmentation(const context_t *s)
{
    say_small_pieces(s);
    say_best_fit(s);
}

void findings_print_instance(FILE *out, const waste_t *waste, waste_kind_t kind,
                             const char *between)
{
    static void (*const SAY[WASTE_KINDS])(const context_t *) = {
        [WASTE_OVERHEAD] = say_overhead,           [WASTE_NO_SPLIT] = say_no_split,
        [WASTE_NO_MERGE] = say_no_merge,           [WASTE_MISSED_FIT] = say_missed_fit,
        [WASTE_GROWTH] = say_overgrowth,           [WASTE_REALLOC] = say_realloc,
        [WASTE_FRAGMENTATION] = say_fragmentation, [WASTE_NO_REUSE] = say_no_reuse,
        [WASTE_POOR_FIT] = say_poor_fit,           [WASTE_MIXED_SIZES] = say_mixed_sizes};
    fputs("mm_", out);
    words_request(out, waste->findings[kind].request);
    SAY[kind](&(context_t){out, between, waste, &waste->findings[kind]});
}

void findings_print_largest(FILE *out, const waste_t *waste)
{
    const waste_kind_t largest = waste_largest(waste);
    const finding_t *const finding = &waste->findings[largest];
    fprintf(out, "\n    %" PRIu64 " bytes are live, and the peak so far is %" PRIu64 ".",
            waste->final_bytes, waste->peak_bytes);
    if (finding->bytes == 0)
        return;
    const cause_t *const cause = causes_get(largest);
    fprintf(out,
            "\n    The largest cause of waste is %s, with %" PRIu64
            " bytes: %s.\n        At line %" PRIu32 ", ",
            cause->name, finding->bytes, cause->meaning, finding->request.line);
    findings_print_instance(out, waste, largest, "\n        ");
    fputs("\n        ", out);
    causes_print_advice(out, waste, largest, " ");
}
