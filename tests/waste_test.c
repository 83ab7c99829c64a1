/* Every wasted byte gets the right cause, on heaps small enough to follow. The comments
 * give blocks as their offsets. */
#include "driver/analyze/bestfit.h"
#include "tests/driver/script.h"

/* Whether these two causes have these bytes, and overhead has all the rest. */
static bool charges(waste_kind_t a, wide_t a_bytes, waste_kind_t b, wide_t b_bytes)
{
    wide_t wanted[WASTE_KINDS] = {waste.heap_bytes - waste.peak_bytes - a_bytes - b_bytes};
    wanted[a] += a_bytes;
    wanted[b] += b_bytes;
    for (waste_kind_t kind = 0; kind < WASTE_KINDS; kind++)
        if (waste.findings[kind].bytes != wanted[kind]) {
            printf("    cause %d has %d bytes\n", (int)kind, (int)waste.findings[kind].bytes);
            return false;
        }
    return true;
}

static bool only(waste_kind_t kind, wide_t bytes)
{
    return charges(kind, bytes, kind, 0);
}

static bool shown_by(waste_kind_t kind, uint32_t line, wide_t needed, wide_t start, wide_t size)
{
    const finding_t *const f = &waste.findings[kind];
    return f->request.line == line && f->needed == needed && f->start == start && f->size == size;
}

static bool split_is(wide_t payload, wide_t overhead, wide_t between, wide_t top)
{
    const split_t s = waste.split;
    return s.payload == payload && s.overhead == overhead && s.between == between && s.top == top;
}

static bool block_is(size_t op, size_t start, size_t end)
{
    const span_t span = extent_span(&layout.extents[op]);
    return span.start == start && span.end == end;
}

/* ---- Where blocks lay ---- */

static void a_block_begins_at_its_header(void)
{
    follow_script("a 0 20 # 24 48\nw 0 8 #\na 1 0 # 56 64\na 2 0 #\nf 0 #\nf 2 #\n");
    CHECK(layout.base == 16 && block_is(0, 16, 48) && block_is(2, 48, 64));
    CHECK(layout.extents[1].size == 0 && layout.extents[3].size == 0);
    CHECK(layout.extents[0].until == 4 && layout.extents[4].replaces == 0);
    CHECK(layout.extents[5].replaces == NO_OP && layout.extents[2].until == NO_OP);
    CHECK(!layout_is_live(&layout, 0, 0) && layout_is_live(&layout, 0, 4));
    CHECK(!layout_is_live(&layout, 0, 5) && !layout_is_live(&layout, 3, 4));
}

static void a_block_ends_where_the_next_one_ever_began(void)
{
    follow_script("a 0 24 # 8 32\na 1 24 # 32 56\n");
    CHECK(block_is(0, 0, 24) && block_is(1, 24, 56));
    follow_script("a 1 24 # 32 56\na 0 24 # 8 56\n");
    CHECK(block_is(0, 24, 56) && block_is(1, 0, 24));
    follow_script("a 0 24 # 8 32\nf 0 #\na 1 24 # 32 56\n");
    CHECK(block_is(0, 0, 32));
}

static void a_probe_may_show_a_lower_place_for_a_block(void)
{
    habits.lowest = 24;
    follow_script("a 0 24 # 72 96\n");
    CHECK(layout.base == 16 && waste.base == 16 && block_is(0, 64, 96));
}

static void a_remainder_too_small_for_a_block_stays_in_it(void)
{
    follow_script("a 0 32 # 8 40\na 1 8 # 48 56\nf 0 #\na 2 24 # 8 56\n");
    CHECK(block_is(3, 0, 40) && layout.extents[3].slack == 0);
    follow_script("a 0 32 # 8 40\na 1 8 # 48 56\nf 0 #\na 2 16 # 8 56\n");
    CHECK(block_is(3, 0, 24));
}

static void the_neighbours_are_the_nearest_live_blocks(void)
{
    follow_script("a 0 8 # 8 16\na 1 8 # 24 32\na 2 8 # 40 48\na 3 8 # 56 64\na 4 8 # 72 80\n"
                  "f 2 #\nf 1 #\nf 3 #\n");
    neighbours_t n = layout_neighbours(&layout, 6, (span_t){32, 48});
    CHECK(n.before.id == 1 && n.after.id == 3 && n.vacated.line == 6);
    n = layout_neighbours(&layout, 8, (span_t){32, 48});
    CHECK(n.before.line == 1 && n.after.id == 4 && n.vacated.line == 6);
    n = layout_neighbours(&layout, 5, (span_t){0, 80});
    CHECK(n.before.line == 0 && n.after.line == 0 && n.vacated.line == 0);
}

/* ---- Causes ---- */

static void overhead_is_shown_by_the_size_that_loses_most_at_the_peak(void)
{
    /* Two blocks lose 12 bytes each, one loses 15, and 16 bytes lie before them. */
    follow_script("a 9 1 # 24 32\na 0 20 # 40 64\na 1 20 # 72 96\nf 1 #\n");
    CHECK(waste.heap_bytes == 96 && waste.peak_bytes == 41 && waste.final_bytes == 21);
    CHECK(only(WASTE_OVERHEAD, 0) && split_is(41, 55, 0, 0));
    CHECK(shown_by(WASTE_OVERHEAD, 2, 32, 0, 0) && waste.same_size_blocks == 2);
    follow_script("a 0 24 # 8 32\na 9 1 # 40 48\n");
    CHECK(shown_by(WASTE_OVERHEAD, 2, 16, 0, 0) && waste.same_size_blocks == 1);
}

/* 0-32, a hole at 32-136, and 136-168. */
#define HOLE "a 0 24 # 8 32\na 1 96 # 40 136\na 2 24 # 144 168\nf 1 #\n"

static void growing_past_a_hole_that_fits_is_a_missed_fit(void)
{
    follow_script(HOLE "a 3 56 # 176 232\n");
    const finding_t *const f = &waste.findings[WASTE_MISSED_FIT];
    CHECK(only(WASTE_MISSED_FIT, 64) && shown_by(WASTE_MISSED_FIT, 5, 64, 32, 104));
    CHECK(f->grown == 64 && f->free_bytes == 104 && f->op == 4 && !f->span_is_old_block);
    CHECK(f->neighbours.before.line == 1 && f->neighbours.after.id == 2);
    CHECK(split_is(104, 24, 104, 0) && waste.peak_bytes == 144);
    CHECK(layout.extents[4].needless_growth && !layout.extents[2].needless_growth);
    follow_script(HOLE "a 3 96 # 176 272\n");
    CHECK(only(WASTE_MISSED_FIT, 104));
}

static void growing_past_a_hole_that_is_too_small_is_fragmentation(void)
{
    follow_script(HOLE "a 3 97 # 176 280\n");
    CHECK(only(WASTE_FRAGMENTATION, 104) && shown_by(WASTE_FRAGMENTATION, 5, 112, 32, 104));
    CHECK(waste.findings[WASTE_FRAGMENTATION].simulated_bytes == 280 &&
          !layout.extents[4].needless_growth);
}

static void a_higher_peak_refunds_the_latest_charge_first(void)
{
    follow_script(HOLE "a 3 56 # 176 232\na 4 96 # 40 232\n");
    CHECK(only(WASTE_OVERHEAD, 0) && split_is(200, 32, 0, 0) && !layout.extents[4].needless_growth);
    /* 104 for fragmentation, and then 64 for a missed fit. The last block raises the peak by 48. */
    follow_script("a 0 96 # 8 104\na 1 8 # 112 120\nf 0 #\na 2 112 # 128 240\nf 2 #\n"
                  "a 3 56 # 248 304\na 4 96 # 128 304\n");
    CHECK(charges(WASTE_FRAGMENTATION, 104, WASTE_MISSED_FIT, 16));
}

static void a_cause_is_shown_by_its_largest_charge(void)
{
    follow_script(HOLE "a 3 8 # 176 184\na 4 40 # 192 232\na 5 16 # 240 256\n");
    CHECK(only(WASTE_MISSED_FIT, 88) && shown_by(WASTE_MISSED_FIT, 6, 48, 32, 104));
}

static void fragmentation_is_shown_where_enough_bytes_were_free(void)
{
    /* Holes of 64 and then also of 16. Line 7 asks for more than is free, and line 9 does not. */
    follow_script("a 0 56 # 8 64\na 1 8 # 72 80\na 2 8 # 88 96\na 3 8 # 104 112\nw 0 1 #\nf 0 #\n"
                  "a 4 96 # 120 216\nf 2 #\na 5 72 # 224 296\n");
    CHECK(only(WASTE_FRAGMENTATION, 80) && shown_by(WASTE_FRAGMENTATION, 9, 80, 0, 64));
}

static void a_missed_fit_is_shown_where_a_block_was_freed(void)
{
    /* 16-216 has never held a block. Only the smaller charge skips a freed block. */
    follow_script("a 0 8 # 8 216\na 1 96 # 224 320\na 2 8 # 328 336\na 3 8 # 344 352\nf 2 #\n"
                  "a 4 8 # 360 368\n");
    CHECK(only(WASTE_MISSED_FIT, 216) && shown_by(WASTE_MISSED_FIT, 6, 16, 320, 16));
}

static void growing_while_the_top_fits_is_a_missed_fit(void)
{
    follow_script("a 0 8 # 8 200\na 1 8 # 24 400\na 2 8 # 40 600\n");
    CHECK(only(WASTE_MISSED_FIT, 544) && shown_by(WASTE_MISSED_FIT, 2, 16, 24, 176));
}

static void growing_in_place_is_not_a_missed_fit(void)
{
    follow_script(HOLE "r 2 56 # 144 200\n");
    CHECK(only(WASTE_FRAGMENTATION, 32));
}

static void no_reuse_needs_both_the_probe_and_the_trace(void)
{
    habits.never_reuses = true;
    follow_script(HOLE "a 3 56 # 176 232\n");
    CHECK(only(WASTE_NO_REUSE, 64) && waste.freed_blocks == 1);
    follow_script(HOLE "a 3 56 # 176 232\nf 3 #\na 4 8 # 40 232\n");
    CHECK(only(WASTE_MISSED_FIT, 64));
}

/* Holes at 0-104 and 120-152. */
#define TWO_HOLES                                                                                  \
    "a 0 96 # 8 104\na 1 8 # 112 120\na 2 24 # 128 152\na 3 8 # 160 168\nf 0 #\nf 2 #\n"

static void a_poor_fit_is_a_finding_only_if_it_made_the_heap_larger(void)
{
    follow_script(TWO_HOLES "a 4 24 # 8 168\na 5 96 # 176 272\n");
    CHECK(only(WASTE_POOR_FIT, 104) && shown_by(WASTE_POOR_FIT, 7, 32, 120, 32));
    CHECK(waste.findings[WASTE_POOR_FIT].chosen == 104);
    follow_script(TWO_HOLES "a 4 24 # 8 168\na 5 104 # 176 280\n");
    CHECK(only(WASTE_FRAGMENTATION, 104) && waste.poor_fits == 1);
    follow_script(TWO_HOLES "a 4 24 # 128 168\na 5 104 # 176 280\n");
    CHECK(only(WASTE_FRAGMENTATION, 104) && waste.poor_fits == 0);
}

#define ROW "a 0 24 # 8 32\na 1 24 # 40 64\na 2 24 # 72 96\n"

static void a_fit_that_needed_coalescing_is_no_merge(void)
{
    habits.coalesces.before = false;
    follow_script(ROW "f 0 #\nf 1 #\na 3 56 # 104 160\n");
    CHECK(only(WASTE_NO_MERGE, 64) && shown_by(WASTE_NO_MERGE, 6, 64, 0, 64));
    CHECK(!waste.coalesces.before && waste.coalesces.after && layout.extents[5].needless_growth);
    follow_script(ROW "f 1 #\nf 0 #\na 3 56 # 104 160\n");
    CHECK(only(WASTE_MISSED_FIT, 64));
    follow_script(ROW "f 0 #\nf 1 #\na 3 24 # 8 96\na 4 56 # 104 160\n");
    CHECK(only(WASTE_FRAGMENTATION, 32));
}

static void the_unused_top_is_one_piece_even_without_coalescing(void)
{
    habits.coalesces = (coalescing_t){false, false};
    follow_script(ROW "f 1 #\nf 2 #\na 3 0 # 999 128\n");
    CHECK(split_is(24, 8, 0, 96));
}

static void what_the_last_growth_left_unused_is_growth(void)
{
    follow_script("a 0 24 # 8 32\na 1 24 # 40 1000\n");
    CHECK(only(WASTE_GROWTH, 936) && shown_by(WASTE_GROWTH, 2, 32, 64, 936));
    CHECK(waste.findings[WASTE_GROWTH].grown == 968 && waste.findings[WASTE_GROWTH].op == 1);
    CHECK(split_is(48, 16, 0, 936) && !layout.extents[1].needless_growth);
    follow_script("a 0 24 # 8 1000\n");
    CHECK(only(WASTE_GROWTH, 960) && waste.findings[WASTE_GROWTH].op == 0);
    follow_script(HOLE "a 3 56 # 176 300\n");
    CHECK(charges(WASTE_MISSED_FIT, 64, WASTE_GROWTH, 68));
}

static void ignoring_a_top_that_is_half_of_the_free_bytes_is_growth(void)
{
    follow_script(ROW "f 0 #\nf 2 #\na 3 96 # 104 200\n");
    CHECK(only(WASTE_GROWTH, 64) && shown_by(WASTE_GROWTH, 6, 104, 64, 32));
    follow_script(
        "a 0 32 # 8 40\na 1 16 # 48 64\na 2 24 # 72 96\nf 0 #\nf 2 #\na 3 96 # 104 200\n");
    CHECK(charges(WASTE_FRAGMENTATION, 40, WASTE_GROWTH, 32)); /* only the top is saved */
}

static void moving_a_block_that_had_room_is_a_needless_copy(void)
{
    follow_script("a 0 24 # 8 32\nr 0 56 # 40 96\nr 0 88 # 104 192\n");
    CHECK(only(WASTE_REALLOC, 96) && waste.needless_copies == 2);
    CHECK(shown_by(WASTE_REALLOC, 3, 96, 32, 64) && layout.extents[1].needless_growth);
    follow_script(HOLE "r 0 128 # 176 304\n");
    CHECK(only(WASTE_REALLOC, 136) && shown_by(WASTE_REALLOC, 5, 136, 0, 136));
    follow_script(HOLE "r 0 129 # 176 312\n");
    CHECK(only(WASTE_FRAGMENTATION, 136) && waste.needless_copies == 0);
}

static void a_block_with_no_room_leaves_a_hole(void)
{
    follow_script("a 1 8 # 8 16\na 0 24 # 24 48\na 2 8 # 56 64\nr 0 56 # 72 128\n");
    CHECK(only(WASTE_FRAGMENTATION, 32) && shown_by(WASTE_FRAGMENTATION, 4, 64, 16, 32));
    CHECK(waste.findings[WASTE_FRAGMENTATION].span_is_old_block);
}

static void later_moves_are_charged_to_realloc_unless_it_stays_as_often(void)
{
    follow_script("a 0 8 # 8 16\nr 0 24 # 24 48\na 1 24 # 56 80\nr 0 56 # 88 144\n");
    CHECK(only(WASTE_REALLOC, 48) && shown_by(WASTE_REALLOC, 2, 32, 0, 16));
    follow_script(
        "a 0 8 # 8 16\nr 0 16 # 24 40\nr 0 24 # 24 48\na 1 24 # 56 80\nr 0 56 # 88 144\n");
    CHECK(charges(WASTE_REALLOC, 16, WASTE_FRAGMENTATION, 32));
    follow_script(
        "a 0 8 # 8 16\nr 0 23 # 24 48\nr 0 24 # 24 48\na 1 24 # 56 80\nr 0 56 # 88 144\n");
    CHECK(only(WASTE_REALLOC, 48));
}

static void a_block_may_slide_into_its_own_place(void)
{
    follow_script(ROW "f 0 #\nr 1 56 # 8 96\n");
    CHECK(only(WASTE_OVERHEAD, 0) && split_is(80, 16, 0, 0));
    follow_script(ROW "f 1 #\nr 2 96 # 40 136\n");
    CHECK(waste.needless_copies == 0);
}

/* 0-208 and 208-224; and then a block of 104 at the end. */
#define WIDE "a 0 200 # 8 208\na 1 8 # 216 224\n"
#define LATER "a 3 96 # 232 328\n"

static void a_remainder_is_unsplit_only_up_to_the_probed_size(void)
{
    habits.unsplit = 192;
    follow_script(WIDE "f 0 #\na 2 8 # 8 224\n" LATER);
    CHECK(only(WASTE_NO_SPLIT, 104) && shown_by(WASTE_NO_SPLIT, 4, 16, 0, 208));
    CHECK(waste.malloc_no_split && split_is(112, 216, 0, 0) && layout.extents[4].needless_growth);
    follow_script(WIDE "f 0 #\na 2 8 # 8 224\nf 2 #\n" LATER);
    CHECK(only(WASTE_MISSED_FIT, 104));
    habits.unsplit = 191;
    follow_script(WIDE "f 0 #\na 2 8 # 8 224\n" LATER);
    CHECK(only(WASTE_MISSED_FIT, 104));
}

static void a_freed_remainder_is_not_blamed_for_later_growth(void)
{
    habits.unsplit = SIZE_MAX;
    follow_script(WIDE "f 0 #\na 2 8 # 8 224\nf 2 #\na 4 200 # 8 224\na 5 8 # 232 240\nf 1 #\n"
                       "a 3 96 # 248 344\n");
    CHECK(only(WASTE_FRAGMENTATION, 16));
}

static void realloc_keeps_a_remainder_only_if_a_probe_saw_that(void)
{
    static const char SHRINKS[] = WIDE "r 0 8 # 8 224\n" LATER;
    static const char GROWS[] =
        "a 0 8 # 8 16\na 2 184 # 24 208\na 1 8 # 216 224\nf 2 #\nr 0 24 # 8 224\n" LATER;
    habits.shrink_no_split = true;
    follow_script(SHRINKS);
    CHECK(only(WASTE_NO_SPLIT, 104) && shown_by(WASTE_NO_SPLIT, 3, 16, 0, 208));
    CHECK(waste.shrink_no_split && !waste.growth_no_split && !waste.malloc_no_split);
    follow_script(GROWS);
    CHECK(only(WASTE_MISSED_FIT, 104));
    habits.shrink_no_split = false;
    habits.growth_no_split = true;
    follow_script(GROWS);
    CHECK(only(WASTE_NO_SPLIT, 104) && shown_by(WASTE_NO_SPLIT, 5, 32, 0, 208));
    CHECK(waste.growth_no_split);
    follow_script(SHRINKS);
    CHECK(only(WASTE_MISSED_FIT, 104));
}

static void a_whole_growth_left_in_one_block_is_no_split(void)
{
    habits.unsplit = SIZE_MAX;
    follow_script("a 0 8 # 8 16\na 1 8 # 24 216\n");
    CHECK(only(WASTE_NO_SPLIT, 184) && shown_by(WASTE_NO_SPLIT, 2, 16, 16, 200));
}

/* ---- The simulated best fit ---- */

static policy_t policy;

/* The simulated heap's size, with 16 bytes before the first block. The script's allocator reuses
 * nothing. */
static size_t best_fit_for(const char *requests)
{
    const trace_t *const trace = trace_of(requests);
    text_t script;
    FILE *const out = text_open(&script);
    size_t heap = 16;
    for (size_t i = 0; i < trace->op_count; i++) {
        trace_print_request(out, trace_request(trace, i));
        fprintf(out, " # %zu %zu\n", heap + 8, heap + 8 + trace->ops[i].size);
        heap += 8 + trace->ops[i].size;
    }
    follow_script(kept(text_close(&script)));
    return bestfit_heap_bytes(&layout, policy) - 16;
}

static void best_fit_takes_the_smallest_hole_and_grows_by_what_it_lacks(void)
{
    CHECK(best_fit_for("a 0 96\na 1 8\na 2 24\na 3 8\nf 0\nf 2\na 4 24\na 5 96\n") == 168);
    CHECK(best_fit_for("a 0 8\na 1 24\nf 1\na 2 56\n") == 80);
    CHECK(best_fit_for("a 0 8\na 1 8\na 2 8\na 3 8\nf 0\nf 2\nf 1\na 4 40\n") == 64);
    CHECK(best_fit_for("a 0 8\nw 0 8\na 1 8\n") == 32);
}

static void best_fit_resizes_in_place_where_it_can(void)
{
    CHECK(best_fit_for("a 0 8\na 1 8\na 2 8\nf 1\nr 0 24\n") == 48);
    CHECK(best_fit_for("a 0 8\na 1 8\na 2 8\nf 1\nr 0 32\na 3 24\n") == 88);
    CHECK(best_fit_for("a 0 8\na 1 8\nf 1\nr 0 56\n") == 64);
    CHECK(best_fit_for("a 0 56\na 1 8\nr 0 8\na 2 40\n") == 80);
}

static void best_fit_follows_its_policy(void)
{
    static const char LARGER[] = "a 0 8\na 1 24\nf 1\na 2 56\n";
    policy = (policy_t){.ignores_top = true};
    CHECK(best_fit_for(LARGER) == 112);
    policy = (policy_t){.step = 56};
    CHECK(best_fit_for(LARGER) == 112);
    policy.exact_after_top = true;
    CHECK(best_fit_for(LARGER) == 80);
    policy = (policy_t){.moves_last = true};
    CHECK(best_fit_for("a 0 8\nr 0 24\n") == 48);
    policy = (policy_t){.moves_with_room = true};
    CHECK(best_fit_for("a 0 24\nr 0 8\n") == 48);
    policy = (policy_t){.step = 112, .small_limit = 8};
    CHECK(best_fit_for("a 0 32\na 1 8\na 2 32\na 3 8\nf 0\nf 2\na 4 72\n") == 112);
}

int main(void)
{
    RUN(a_block_begins_at_its_header);
    RUN(a_block_ends_where_the_next_one_ever_began);
    RUN(a_probe_may_show_a_lower_place_for_a_block);
    RUN(a_remainder_too_small_for_a_block_stays_in_it);
    RUN(the_neighbours_are_the_nearest_live_blocks);
    RUN(overhead_is_shown_by_the_size_that_loses_most_at_the_peak);
    RUN(growing_past_a_hole_that_fits_is_a_missed_fit);
    RUN(growing_past_a_hole_that_is_too_small_is_fragmentation);
    RUN(a_higher_peak_refunds_the_latest_charge_first);
    RUN(a_cause_is_shown_by_its_largest_charge);
    RUN(fragmentation_is_shown_where_enough_bytes_were_free);
    RUN(a_missed_fit_is_shown_where_a_block_was_freed);
    RUN(growing_while_the_top_fits_is_a_missed_fit);
    RUN(growing_in_place_is_not_a_missed_fit);
    RUN(no_reuse_needs_both_the_probe_and_the_trace);
    RUN(a_poor_fit_is_a_finding_only_if_it_made_the_heap_larger);
    RUN(a_fit_that_needed_coalescing_is_no_merge);
    RUN(the_unused_top_is_one_piece_even_without_coalescing);
    RUN(what_the_last_growth_left_unused_is_growth);
    RUN(ignoring_a_top_that_is_half_of_the_free_bytes_is_growth);
    RUN(moving_a_block_that_had_room_is_a_needless_copy);
    RUN(a_block_with_no_room_leaves_a_hole);
    RUN(later_moves_are_charged_to_realloc_unless_it_stays_as_often);
    RUN(a_block_may_slide_into_its_own_place);
    RUN(a_remainder_is_unsplit_only_up_to_the_probed_size);
    RUN(a_freed_remainder_is_not_blamed_for_later_growth);
    RUN(realloc_keeps_a_remainder_only_if_a_probe_saw_that);
    RUN(a_whole_growth_left_in_one_block_is_no_split);
    RUN(best_fit_takes_the_smallest_hole_and_grows_by_what_it_lacks);
    RUN(best_fit_resizes_in_place_where_it_can);
    RUN(best_fit_follows_its_policy);
}
