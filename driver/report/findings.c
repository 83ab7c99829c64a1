#include "findings.h"

#include <inttypes.h>

#include "words.h"

const cause_t *findings_cause(waste_kind_t kind)
{
    static const cause_t CAUSES[WASTE_KINDS] = {
        [WASTE_OVERHEAD] = {"overhead", "headers, padding or a minimum size take up the blocks",
                            "Look at how a request is rounded up to a block's size."},
        [WASTE_NO_SPLIT] = {"no-split", "a small request used up a much larger free block",
                            "Look at what becomes of the remainder when a block is placed."},
        [WASTE_NO_MERGE] = {"no-merge", "neighbouring free blocks were not joined",
                            "Look at the cases of coalescing."},
        [WASTE_MISSED_FIT] = {"missed-fit",
                              "the heap grew although one free stretch was large enough",
                              "Look at which lists the search visits, when it gives up, and what "
                              "is held back from it."},
        [WASTE_GROWTH] =
            {"growth", "the heap grew by more than was then used",
             "Look at how much mem_sbrk is asked for, and whether a free block at the top counts."},
        [WASTE_REALLOC] = {"realloc",
                           "blocks were copied that could have been resized where they lay",
                           "Look at whether realloc tries the block's own room, the free block "
                           "behind it, and the heap's end."},
        [WASTE_FRAGMENTATION] =
            {"fragmentation", "the free space lay in pieces that were too small",
             "Look at which free block is chosen, and which end of it is taken."},
    };
    return &CAUSES[kind];
}

typedef struct {
    FILE *out;
    const char *between; /* sentences */
    const waste_t *waste;
    const finding_t *finding;
} context_t;

/* As in: 96 bytes at heap offset 400, between block 3 and block 9 */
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
    if (around->vacated.line != 0 && !finding->left_span)
        fprintf(s->out, "; block %" PRIu32 " lay there until line %" PRIu32, around->vacated.id,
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
    if (s->waste->like_blocks == 0)
        fputs(" took no block.", s->out);
    else
        fprintf(s->out, " took a block of %" PRIu64 " bytes; %" PRIu64 " such %s live at the peak.",
                s->finding->needed, s->waste->like_blocks,
                s->waste->like_blocks == 1 ? "block was" : "blocks were");
    if (4 * s->waste->base >= s->finding->bytes)
        fprintf(s->out, "%s%" PRIu64 " bytes lie before the first block.", s->between,
                s->waste->base);
}

static void say_no_split(const context_t *s)
{
    fprintf(s->out, " needed %" PRIu64 " bytes, and took %" PRIu64 " at heap offset %" PRIu64 ".",
            s->finding->needed, s->finding->size, s->finding->start);
    if (s->waste->malloc_keeps)
        fprintf(s->out,
                "%sIn a probe, malloc gave a whole free block to a request for an eighth of it.",
                s->between);
    if (s->waste->shrink_keeps)
        fprintf(s->out, "%sIn a probe, realloc shrank a block, and the rest was never used again.",
                s->between);
    if (s->waste->growth_keeps)
        fprintf(s->out,
                "%sIn a probe, realloc grew a block by taking all of a large free one behind it.",
                s->between);
}

static void say_no_merge(const context_t *s)
{
    const joins_t joins = s->waste->joins;
    say_growth(s);
    fprintf(s->out, "%sYet neighbouring free blocks made up ", s->between);
    say_span(s);
    fprintf(s->out, "%sIn a probe, a freed block was not joined with the free block %s it.",
            s->between,
            joins.before  ? "after"
            : joins.after ? "before"
                          : "before it, nor with the one after");
}

static void say_missed_fit(const context_t *s)
{
    say_growth(s);
    fprintf(s->out, "%sYet no live block lay in the ", s->between);
    say_span(s);
}

static void say_overgrowth(const context_t *s)
{
    if (s->finding->is_first)
        fprintf(s->out,
                " needed %" PRIu64 " bytes, and with mm_init it grew the heap by %" PRIu64 ".",
                s->finding->needed, s->finding->grown + s->waste->base);
    else
        say_growth(s);
    if (s->finding->size != 0)
        fprintf(s->out, "%sThat left %" PRIu64 " bytes unused, at heap offset %" PRIu64 ".",
                s->between, s->finding->size, s->finding->start);
}

static void say_realloc(const context_t *s)
{
    fprintf(s->out, " needed %" PRIu64 " bytes, and moved the block.", s->finding->needed);
    fprintf(s->out, "%sWhere it lay, at heap offset %" PRIu64 ", it had ", s->between,
            s->finding->start);
    if (s->finding->size >= s->finding->needed)
        fprintf(s->out, "room for %" PRIu64 ".", s->finding->size);
    else
        fputs("only the heap's end to push back.", s->out);
    fprintf(s->out, "%sThis trace has %" PRIu64 " such moves.", s->between,
            s->waste->needless_copies);
}

static void say_fragmentation(const context_t *s)
{
    const double peak = 100.0 * (double)s->waste->peak_bytes;
    say_growth(s);
    fputs(s->between, s->out);
    if (s->finding->left_span)
        fputs("The block had no room to grow, and so left a hole of ", s->out);
    else
        fprintf(s->out, "%" PRIu64 " bytes were free, but the largest piece was the ",
                s->finding->free_bytes);
    say_span(s);
    fprintf(s->out,
            "%sWith blocks of these sizes, a plain best fit reaches %.1f%% on this trace; this "
            "allocator has %.1f%%.",
            s->between, peak / (double)s->waste->best_fit_bytes,
            peak / (double)s->waste->heap_bytes);
}

void findings_print_instance(FILE *out, const waste_t *waste, waste_kind_t kind,
                             const char *between)
{
    static void (*const SAY[WASTE_KINDS])(const context_t *) = {
        [WASTE_OVERHEAD] = say_overhead,          [WASTE_NO_SPLIT] = say_no_split,
        [WASTE_NO_MERGE] = say_no_merge,          [WASTE_MISSED_FIT] = say_missed_fit,
        [WASTE_GROWTH] = say_overgrowth,          [WASTE_REALLOC] = say_realloc,
        [WASTE_FRAGMENTATION] = say_fragmentation};
    fputs("mm_", out);
    words_request(out, waste->findings[kind].request);
    SAY[kind](&(context_t){out, between, waste, &waste->findings[kind]});
}

void findings_print_chief(FILE *out, const waste_t *waste)
{
    waste_kind_t chief = 0;
    for (waste_kind_t kind = 0; kind < WASTE_KINDS; kind++)
        chief = waste->findings[kind].bytes > waste->findings[chief].bytes ? kind : chief;
    const finding_t *const finding = &waste->findings[chief];
    fprintf(out, "\n    %" PRIu64 " bytes are live, and at most %" PRIu64 " have been.",
            waste->final_bytes, waste->peak_bytes);
    if (finding->bytes == 0)
        return;
    const cause_t *const cause = findings_cause(chief);
    fprintf(out,
            "\n    The chief waste is %s, with %" PRIu64 " bytes: %s.\n        At line %" PRIu32
            ", ",
            cause->name, finding->bytes, cause->meaning, finding->request.line);
    findings_print_instance(out, waste, chief, "\n        ");
    fprintf(out, "\n        %s", cause->advice);
}
