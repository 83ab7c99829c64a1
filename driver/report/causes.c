#include "causes.h"

#include <inttypes.h>

const cause_t *causes_get(waste_kind_t kind)
{
    static const cause_t CAUSES[WASTE_KINDS] = {
        [WASTE_OVERHEAD] = {"overhead", "headers, padding or a minimum size make blocks larger"},
        [WASTE_NO_REUSE] = {"no-reuse", "freed blocks are never reused"},
        [WASTE_NO_SPLIT] = {"no-split", "a small request used up a much larger free block"},
        [WASTE_NO_MERGE] = {"no-merge", "neighbouring free blocks were not coalesced"},
        [WASTE_MISSED_FIT] = {"missed-fit", "the heap grew although a free block was large enough"},
        [WASTE_GROWTH] = {"growth", "the heap grew by more than was needed"},
        [WASTE_REALLOC] = {"realloc", "blocks were copied instead of being resized in place"},
        [WASTE_POOR_FIT] = {"poor-fit", "large free blocks were split when smaller ones would fit"},
        [WASTE_MIXED_SIZES] = {"mixed-sizes",
                               "small blocks between large ones cut the free space into pieces"},
        [WASTE_FRAGMENTATION] = {"fragmentation",
                                 "the free space was in pieces that were too small"},
    };
    return &CAUSES[kind];
}

static void advise_on_growth(FILE *out, const finding_t *finding)
{
    const bool mostly_the_top =
        finding->top != 0 && finding->grown <= finding->needed + finding->top;
    fputs(mostly_the_top || finding->simulated_bytes != 0
              ? "If the heap ends with a free block, ask mem_sbrk only for the bytes that are "
                "missing."
              : "Ask mem_sbrk for fewer bytes at a time, in mm_init too.",
          out);
}

static void advise_on_realloc(FILE *out, const waste_t *waste, const char *between)
{
    const struct {
        bool applies;
        const char *text;
    } changes[] = {
        {waste->needless_copies > waste->last_block_copies,
         "Keep a block in place if it is large enough, alone or with the next free block."},
        {waste->last_block_copies != 0 || waste->moves_last,
         "Do not copy the last block: grow the heap after it, by the bytes that are missing."},
        {waste->realloc_overgrows,
         "If a block must move and the heap must grow, ask only for the missing bytes, so that the "
         "block is the last one in the heap."}};
    const char *before = "";
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        if (changes[i].applies) {
            fprintf(out, "%s%s", before, changes[i].text);
            before = between;
        }
}

static void advise_on_sizes(FILE *out, const waste_t *waste, const char *between)
{
    fprintf(out,
            "Place requests of up to %" PRIu64
            " bytes at the start of a free block, and larger ones at its end.%sGrow the heap by at "
            "least %" PRIu64 " bytes at a time, so that both kinds have room.",
            waste->small_limit, between, waste->small_step);
}

void causes_print_advice(FILE *out, const waste_t *waste, waste_kind_t kind, const char *between)
{
    static const char *const ADVICE[WASTE_KINDS] = {
        [WASTE_OVERHEAD] = "Make blocks smaller: an allocated block needs only a header, and "
                           "padding up to the alignment.",
        [WASTE_NO_REUSE] = "Make mm_free mark the block as free, and make mm_malloc look for a "
                           "free block before it grows the heap.",
        [WASTE_NO_SPLIT] = "Split the block, and make the rest a free block.",
        [WASTE_NO_MERGE] = "When a block is freed, coalesce it with the free blocks on both sides.",
        [WASTE_MISSED_FIT] = "Before the heap grows, search every list that may hold a large "
                             "enough block, and accept any such block.",
        [WASTE_POOR_FIT] = "Choose the smallest free block that is large enough (best fit).",
        [WASTE_FRAGMENTATION] = "None of the simple changes that the driver simulated recovers "
                                "this space. Go on to the other findings.",
    };
    if (kind == WASTE_GROWTH)
        advise_on_growth(out, &waste->findings[kind]);
    else if (kind == WASTE_REALLOC)
        advise_on_realloc(out, waste, between);
    else if (kind == WASTE_MIXED_SIZES)
        advise_on_sizes(out, waste, between);
    else
        fputs(ADVICE[kind], out);
}
