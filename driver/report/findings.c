#include "findings.h"

#include <inttypes.h>
#include <stdlib.h>

#include "driver/run/bestfit.h"
#include "driver/util.h"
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
    const layout_t *layout;
    const waste_t *waste;
    instance_t instance;
} scene_t;

static uint32_t id_of(const scene_t *s, size_t op)
{
    return s->layout->trace->ids[s->layout->trace->ops[op].handle];
}

/* As in: 96 bytes at heap offset 400, between block 3 and block 9 */
static void say_span(const scene_t *s)
{
    const span_t span = s->instance.span;
    const neighbours_t around = layout_neighbours(s->layout, s->instance.op, span);
    fprintf(s->out, "%zu bytes at heap offset %zu, between ", span_size(span), span.start);
    if (around.before == NO_OP)
        fputs("the heap's start", s->out);
    else
        fprintf(s->out, "block %" PRIu32, id_of(s, around.before));
    if (around.after == NO_OP)
        fputs(" and the heap's end", s->out);
    else
        fprintf(s->out, " and block %" PRIu32, id_of(s, around.after));
    if (around.vacated != NO_OP && !s->instance.left_span)
        fprintf(s->out, "; block %" PRIu32 " lay there until line %" PRIu32,
                id_of(s, around.vacated), s->layout->trace->lines[around.vacated]);
}

static void say_growth(const scene_t *s)
{
    fprintf(s->out, " needed %zu bytes, and the heap grew by %zu.\n", s->instance.needed,
            s->instance.grown);
}

static void say_overhead(const scene_t *s)
{
    if (s->waste->like_blocks == 0)
        fputs(" took no block.", s->out);
    else
        fprintf(s->out,
                " took a block of %zu bytes; the fullest heap has %zu for requests of that size.",
                s->instance.needed, s->waste->like_blocks);
    if (4 * s->layout->base >= s->waste->findings[WASTE_OVERHEAD].bytes)
        fprintf(s->out, "\n%zu bytes lie before the first block.", s->layout->base);
}

static void say_no_split(const scene_t *s)
{
    const habits_t *const habits = s->layout->habits;
    fprintf(s->out, " needed %zu bytes, and took %zu at heap offset %zu.", s->instance.needed,
            span_size(s->instance.span), s->instance.span.start);
    if (habits->unsplit != 0)
        fputs("\nIn a probe, malloc gave a whole free block to a request for an eighth of it.",
              s->out);
    if (habits->shrink_keeps)
        fputs("\nIn a probe, realloc shrank a block, and the rest was never used again.", s->out);
    if (habits->growth_keeps)
        fputs("\nIn a probe, realloc grew a block by taking all of a large free one behind it.",
              s->out);
}

static void say_no_merge(const scene_t *s)
{
    const joins_t joins = s->layout->habits->joins;
    say_growth(s);
    fputs("Yet neighbouring free blocks made up ", s->out);
    say_span(s);
    fprintf(s->out, ".\nIn a probe, a freed block was not joined with the free block %s it.",
            joins.before  ? "after"
            : joins.after ? "before"
                          : "before it, nor with the one after");
}

static void say_missed_fit(const scene_t *s)
{
    say_growth(s);
    fputs("Yet no live block lay in the ", s->out);
    say_span(s);
    fputc('.', s->out);
}

static void say_overgrowth(const scene_t *s)
{
    if (s->instance.op == 0)
        fprintf(s->out, " needed %zu bytes, and with mm_init it grew the heap by %zu.",
                s->instance.needed, s->instance.grown + s->layout->base);
    else
        fprintf(s->out, " needed %zu bytes, and the heap grew by %zu.", s->instance.needed,
                s->instance.grown);
    if (span_size(s->instance.span) != 0)
        fprintf(s->out, "\nThat left %zu bytes unused, at heap offset %zu.",
                span_size(s->instance.span), s->instance.span.start);
}

static void say_realloc(const scene_t *s)
{
    const span_t room = s->instance.span;
    fprintf(s->out,
            " needed %zu bytes, and moved the block.\nWhere it lay, at heap offset %zu, it had ",
            s->instance.needed, room.start);
    if (span_size(room) >= s->instance.needed)
        fprintf(s->out, "room for %zu.", span_size(room));
    else
        fputs("only the heap's end to push back.", s->out);
    fprintf(s->out, "\nThis trace has %zu such moves.", s->waste->needless_copies);
}

static void say_fragmentation(const scene_t *s)
{
    const double peak = 100.0 * (double)s->waste->peak_bytes;
    say_growth(s);
    if (s->instance.left_span)
        fputs("The block had no room to grow, and so left a hole of ", s->out);
    else
        fprintf(s->out, "%zu bytes were free, but the largest piece was the ",
                s->instance.free_bytes);
    say_span(s);
    fprintf(s->out,
            ".\nWith blocks of these sizes, a plain best fit reaches %.1f%% on this trace; this "
            "allocator has %.1f%%.",
            peak / (double)larger_of(bestfit_heap_bytes(s->layout), 1),
            peak / (double)s->waste->heap_bytes);
}

char *findings_instance(const layout_t *layout, const waste_t *waste, waste_kind_t kind)
{
    static void (*const SAY[WASTE_KINDS])(const scene_t *) = {
        [WASTE_OVERHEAD] = say_overhead,          [WASTE_NO_SPLIT] = say_no_split,
        [WASTE_NO_MERGE] = say_no_merge,          [WASTE_MISSED_FIT] = say_missed_fit,
        [WASTE_GROWTH] = say_overgrowth,          [WASTE_REALLOC] = say_realloc,
        [WASTE_FRAGMENTATION] = say_fragmentation};
    char *text = NULL;
    size_t length = 0;
    const scene_t s = {must_have(open_memstream(&text, &length)), layout, waste,
                       waste->findings[kind].instance};
    fputs("mm_", s.out);
    words_request(s.out, layout->trace, layout->trace->ops[s.instance.op]);
    SAY[kind](&s);
    must_close(s.out, "a finding");
    return text;
}

void findings_print_indented(FILE *out, const char *instance)
{
    for (; *instance != '\0'; instance++)
        fprintf(out, *instance == '\n' ? "%c        " : "%c", *instance);
}

void findings_print_chief(FILE *out, const layout_t *layout, const waste_t *waste)
{
    waste_kind_t chief = 0;
    for (waste_kind_t kind = 0; kind < WASTE_KINDS; kind++)
        chief = waste->findings[kind].bytes > waste->findings[chief].bytes ? kind : chief;
    const finding_t *const finding = &waste->findings[chief];
    fprintf(out, "\n    %zu bytes are live, and at most %zu have been.", waste->final_bytes,
            waste->peak_bytes);
    if (finding->bytes == 0)
        return;
    const cause_t *const cause = findings_cause(chief);
    char *const instance = findings_instance(layout, waste, chief);
    fprintf(out, "\n    The chief waste is %s, with %zu bytes: %s.\n        At line %" PRIu32 ", ",
            cause->name, finding->bytes, cause->meaning,
            layout->trace->lines[finding->instance.op]);
    findings_print_indented(out, instance);
    fprintf(out, "\n        %s", cause->advice);
    free(instance);
}
