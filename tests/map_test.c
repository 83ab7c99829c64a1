/* The heap map draws each element at the right coordinates. */
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "driver/report/canvas.h"
#include "driver/report/closeup.h"
#include "driver/report/map.h"
#include "driver/report/overview.h"
#include "tests/driver/script.h"

static const double TOP = 100;

/* Numbers may differ by their rounding, and ? stands for any number. */
static bool starts_with(const char *text, const char *wanted)
{
    while (*wanted != '\0') {
        char *text_end = NULL;
        char *wanted_end = NULL;
        const double found = strtod(text, &text_end);
        if (*wanted == '?' && text_end != text) {
            wanted++;
            text = text_end;
        } else if (isdigit((unsigned char)wanted[*wanted == '-'])) {
            if (text_end == text || fabs(strtod(wanted, &wanted_end) - found) > 0.06)
                return false;
            wanted = wanted_end;
            text = text_end;
        } else if (*text++ != *wanted++) {
            return false;
        }
    }
    return true;
}

__attribute__((format(printf, 1, 2))) static bool drawn(const char *format, ...)
{
    char wanted[400];
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it overlooks va_start
    vsnprintf(wanted, sizeof wanted, format, arguments);
    va_end(arguments);
    for (const char *at = printed; (at = strchr(at, *wanted)) != NULL; at++)
        if (starts_with(at, wanted))
            return true;
    return false;
}

static size_t count_of(const char *word)
{
    size_t count = 0;
    for (const char *at = printed; (at = strstr(at, word)) != NULL; at++)
        count++;
    return count;
}

/* The left edge of a column, given the panel's number of columns. */
static double x_at(double column, double columns)
{
    return LEFT + WIDTH * column / columns;
}

static bool has_tick(double y, const char *label)
{
    return drawn("d='M%d %fh-5'/><text x='%d' y='%f' text-anchor='end'>%s<", LEFT, y, LEFT - 8,
                 y + 4, label);
}

/* Follows the script, then the given number of lines that do nothing, and then the rest. */
static void follow_padded(const char *script, size_t idle, const char *rest)
{
    text_t text;
    FILE *const out = text_open(&text);
    fputs(script, out);
    while (idle-- > 0)
        fputs("f -1 #\n", out);
    fputs(rest, out);
    follow_script(kept(text_close(&text)));
}

/* The given number of 16-byte blocks in a row. */
static const char *row_of(size_t blocks)
{
    text_t text;
    FILE *const out = text_open(&text);
    for (size_t i = 0; i < blocks; i++)
        fprintf(out, "a %zu 8 # %zu %zu\n", i, 16 * i + 8, 16 * i + 16);
    return kept(text_close(&text));
}

/* ---- Block by block ---- */

/* A table at 0-16, and blocks at 16-48, 48-96 and 96-128. The last would have fitted in the first.
 */
#define FOUR "a 7 24 # 24 48\na 8 40 # 56 96\nf 7 #\na 9 24 # 104 128\n"

static double height;

static void close_up(size_t from, size_t to)
{
    CAPTURE(height = closeup_draw(stdout, &layout, from, to, TOP));
}

static double y_at(double offset)
{
    return TOP + height - height * offset / 128;
}

static bool has_box(double from, double to, double start, double end, const char *colour)
{
    return drawn("<rect x='%f' y='%f' width='%f' height='%f' fill='%s'", x_at(from, 4) + 0.5,
                 y_at(end), x_at(to, 4) - x_at(from, 4) - 1, y_at(start) - y_at(end), colour);
}

static void a_box_spans_its_blocks_life_and_offsets(void)
{
    follow_script(FOUR);
    close_up(0, 4);
    CHECK(count_of("<rect") == 7 && has_box(0, 4, 0, 16, OVERHEAD_COLOUR));
    CHECK(has_box(0, 2, 16, 48, OVERHEAD_COLOUR) && has_box(0, 2, 24, 48, PAYLOAD_COLOUR));
    CHECK(has_box(1, 4, 48, 96, OVERHEAD_COLOUR) && has_box(1, 4, 56, 96, PAYLOAD_COLOUR));
    CHECK(has_box(3, 4, 96, 128, OVERHEAD_COLOUR) && has_box(3, 4, 104, 128, PAYLOAD_COLOUR));
    CHECK(has(printed, "<title>[^0-9]*8[^0-9]+40[^0-9]+56[^0-9]+48[^0-9]+2</title>"));
    CHECK(drawn("<text x='%f' y='%f' font-size='11' text-anchor='middle' fill='white'>8<",
                x_at(2.5, 4), y_at(76) + 11.0 / 3));
}

static void the_break_is_a_staircase_over_the_free_space(void)
{
    follow_script(FOUR);
    close_up(0, 4);
    const char *const stairs =
        kept(must_format("d='M%d %fV%fH%fV%fH%fV%fH%fV%fH%f", LEFT, y_at(0), y_at(48), x_at(1, 4),
                         y_at(96), x_at(2, 4), y_at(96), x_at(3, 4), y_at(128), x_at(4, 4)));
    CHECK(drawn("%sV%fz' fill='" FREE_COLOUR, stairs, y_at(0)));
    CHECK(drawn("%s' fill='none' stroke='" HEAP_COLOUR, stairs));
}

static void the_axes_give_offsets_and_lines(void)
{
    follow_script(FOUR);
    close_up(0, 4);
    CHECK(has_tick(y_at(0), "0") && has_tick(y_at(56), "56") && has_tick(y_at(128), "128"));
    CHECK(count_of("h-5'") == 8 && count_of("v5'") == 4);
    CHECK(drawn("d='M%f %fv5'/><text x='%f' y='%f' text-anchor='middle'>3<", x_at(2.5, 4), y_at(0),
                x_at(2.5, 4), y_at(0) + 20));
    CHECK(drawn("d='M%d %fv%fh%d'", LEFT, TOP, height, WIDTH));
    CHECK(drawn("<text x='%f' y='%f' text-anchor='middle'>line", x_at(2, 4), y_at(0) + 40));
    CHECK(drawn("translate(? %f) rotate(-90)", y_at(64)));
}

static void a_needless_growth_is_marked_above_its_column(void)
{
    follow_script(FOUR);
    close_up(0, 4);
    CHECK(count_of(NEEDLESS_COLOUR) == 1);
    CHECK(drawn("d='M%f %fl-4 -9h8z'><title>line 4 ", x_at(3.5, 4), TOP - 2));
}

static void a_part_of_a_trace_shows_the_blocks_from_those_that_it_touches_up(void)
{
    follow_script(FOUR);
    close_up(3, 4);
    CHECK(count_of("<rect") == 2 && has_tick(TOP + height, "96") && has_tick(TOP, "128"));
    close_up(2, 4); /* block 7 is freed here, and block 8 comes from before */
    CHECK(count_of("<g>") == 2 && has_tick(TOP + height, "16"));
    CHECK(drawn("<rect x='%f' y='?' width='%d'", LEFT + 0.5, WIDTH - 1));
    CHECK(drawn("<rect x='%f' y='%f' width='%d'", x_at(1, 2) + 0.5, TOP, WIDTH / 2 - 1));
    close_up(1, 2);
    CHECK(count_of("<g>") == 1 && has_tick(TOP, "96"));
}

static void a_thin_payload_is_stretched_to_hold_its_label(void)
{
    follow_script("a 0 1 # 8 16\na 1 99976 # 24 100000\n");
    close_up(0, 2);
    CHECK(drawn("height='%d' fill='" PAYLOAD_COLOUR, LINE_HEIGHT));
    CHECK(drawn("height='%d' fill='" OVERHEAD_COLOUR, LINE_HEIGHT + 3)); /* 1.5 on each side */
    CHECK(has_tick(TOP, "100000") && has_tick(TOP + height, "0"));
    CHECK(count_of("h-5'") == 3 && has_tick(TOP + height - 16.5, "9"));
}

static void a_label_shrinks_to_its_box_and_an_empty_payload_has_none(void)
{
    follow_padded("a 12345 8 # 8 16\nf 12345 #\na 1 0 # 8 16\n", 47, "");
    close_up(0, 50);
    CHECK(count_of("<g>") == 2 && count_of("font-size") == 1);
    CHECK(drawn("font-size='%f'", 11 * (WIDTH / 50.0 - 2) / (5 * 7)));
}

static void too_many_blocks_get_no_close_up(void)
{
    follow_script(row_of(65));
    close_up(0, 65);
    CHECK(height == 0 && *printed == '\0');
    close_up(40, 65);
    CHECK(height == 0);
    close_up(41, 65);
    CHECK(count_of("<g>") == 24);
    follow_script(row_of(64));
    close_up(0, 64);
    CHECK(count_of("<g>") == 64);
}

static void lines_are_labelled_at_round_steps(void)
{
    static const size_t LABELS[][2] = {{16, 16}, {17, 8}, {32, 16},  {33, 6},  {49, 9},
                                       {50, 10}, {51, 5}, {100, 10}, {101, 5}, {201, 4}};
    for (size_t i = 0; i < sizeof LABELS / sizeof *LABELS; i++) {
        follow_padded("", LABELS[i][0], "");
        close_up(0, LABELS[i][0]);
        CHECK(count_of("v5'") == LABELS[i][1]);
    }
}

/* ---- The overview ---- */

static void overview(void)
{
    CAPTURE(height = overview_draw(stdout, &layout, TOP));
}

/* A heap of 792 bytes makes 200 rows of 4. */
static double level(double bytes)
{
    return TOP + height - height * bytes / 800;
}

#define THREE "a 0 384 # 16 400\na 1 384 # 408 792\nf 0 #\n"

static void the_overview_follows_the_heap_and_the_live_bytes(void)
{
    follow_script(THREE);
    overview();
    CHECK(drawn("d='M%d %fV%fH%fV%fH%fV%fH%f' fill='none' stroke='" HEAP_COLOUR, LEFT, level(0),
                level(400), x_at(1, 3), level(792), x_at(2, 3), level(792), x_at(3, 3)));
    CHECK(drawn("V%fH%fV%fz' fill='" FREE_COLOUR, level(792), x_at(3, 3), level(0)));
    CHECK(drawn("V%fH?V%fH?V%fH?' fill='none' stroke='" LIVE_COLOUR, level(384), level(768),
                level(384)));
    CHECK(drawn("translate(%d %f) scale(%f %f) translate(0 .5)' d='M0 0M0 0h3M0 1h3M0 2h2M0 3h2"
                "M1 100h2M1 101h2'",
                LEFT, level(0), WIDTH / 3.0, -height / 200));
    CHECK(has(printed, OVERHEAD_COLOUR ".*M0 0h3.*\n.*" PAYLOAD_COLOUR ".*M0 4h2"));
}

static void the_peak_is_marked_with_its_label_turned_inward(void)
{
    follow_script(THREE);
    overview();
    CHECK(drawn("<circle cx='%f' cy='%f'", x_at(1.5, 3), level(768)));
    CHECK(drawn("d='M%f %fV%f'", x_at(1.5, 3), TOP - LINE_HEIGHT, level(768)));
    CHECK(drawn("<text x='%f' y='%f' text-anchor='middle'", x_at(1.5, 3), TOP - LINE_HEIGHT - 4));
    follow_padded(THREE, 2, "");
    overview();
    CHECK(has(printed, "'start'.*peak: 768 .* 2<"));
    follow_padded("", 6, "a 0 8 # 8 16\nf -1 #\n");
    overview();
    CHECK(has(printed, "'middle'.*peak: 8 .* 7<"));
    follow_padded("", 7, "a 0 8 # 8 16\n");
    overview();
    CHECK(has(printed, "'end'.*peak: 8 .* 8<"));
}

static void a_column_shows_the_fullest_moment_of_its_requests(void)
{
    follow_padded("a 0 8 # 8 16\na 1 768 # 24 792\nf 1 #\n", 1197, "");
    overview();
    CHECK(drawn("M%d %fV%fH%fV%fH", LEFT, level(0), level(776), x_at(1, 400), level(8)));
    CHECK(drawn("M%d %fV%fH", LEFT, level(0), level(792)) && has(printed, "peak: 776 .* 2<"));
    CHECK(has(printed, "M0 3h400M0 6h1M"));
}

/* 4000 blocks, of which every other one is then freed. */
static void follow_small_holes(void)
{
    text_t text;
    FILE *const out = text_open(&text);
    fputs(row_of(4000), out);
    for (size_t i = 0; i < 4000; i += 2)
        fprintf(out, "f %zu #\n", i);
    follow_padded(kept(text_close(&text)), 100, "");
}

static void small_holes_are_hatched_and_not_drawn_as_large_ones(void)
{
    follow_small_holes();
    overview();
    /* In the last column, no row is left in the colour of free space or of payload alone. */
    const char *const hatching = strstr(printed, HATCHING_PAINT);
    CHECK(hatching != NULL && !drawn("stroke='" PAYLOAD_COLOUR "' stroke-opacity='1'"));
    size_t rows = 0;
    for (const char *at = strstr(hatching, "d='M0 0") + strlen("d='M0 0"); *at == 'M';) {
        char *rest = NULL;
        const long start = strtol(at + 1, &rest, 10);
        rows += start + strtol(strchr(rest, 'h') + 1, &rest, 10) == 400;
        at = rest;
    }
    CHECK(rows >= 199);
    follow_script(row_of(4000));
    overview();
    CHECK(strstr(printed, HATCHING_PAINT) == NULL);
}

static void sizes_are_labelled_in_powers_of_two(void)
{
    follow_script(THREE);
    overview();
    CHECK(count_of("h-5'") == 7 && has_tick(level(0), "0 B") && has_tick(level(768), "768 B"));
    follow_script("a 0 8 # 8 4096\n");
    overview();
    CHECK(count_of("h-5'") == 5 && has(printed, ">4 KiB<"));
    follow_script("a 0 8 # 8 7340032\n");
    overview();
    CHECK(count_of("h-5'") == 4 && has(printed, ">6 MiB<"));
    follow_script("a 0 8 # 8 4194304\n");
    overview();
    CHECK(has(printed, ">1 MiB<"));
}

static void marks_do_not_cover_each_other(void)
{
    follow_padded("", 400, ""); /* 2 pixels a column, and 8 a mark */
    for (size_t op = 0; op < 5; op++)
        layout.extents[op].needless_growth = true;
    overview();
    CHECK(count_of("<title>") == 2 && has(printed, "<title>line 5 "));
}

/* ---- The page ---- */

static void page(void)
{
    static bool entered;
    if (!entered)
        enter_new_folder();
    entered = true;
    map_write("map.svg", "the title", &layout, &waste);
    CAPTURE(fputs(file_text("map.svg"), stdout));
}

/* Whether the page is as large as its view, and ends below its last panel. */
static bool page_fits(void)
{
    const char *frame = printed;
    for (const char *at = frame; (at = strstr(at + 1, "fill='none' stroke='gray' d='M")) != NULL;)
        frame = at;
    char *rest = NULL;
    const double top = strtod(strchr(strstr(frame, "d='M"), ' '), &rest);
    const int bottom = (int)(top + strtod(rest + 1, NULL) + BELOW_PANEL);
    const int width = (int)strtol(strstr(printed, "width='") + strlen("width='"), NULL, 10);
    return width > LEFT + WIDTH && drawn("height='%d' viewBox='0 0 %d %d'", bottom, width, bottom);
}

static void a_hundred_requests_are_drawn_block_by_block(void)
{
    follow_padded(FOUR, 96, "");
    page();
    CHECK(has(printed, ">the title<") && has(printed, ">50.0% .* 128 bytes<") && page_fits());
    CHECK(count_of("<g>") == 3 && lacks(printed, "live bytes|Close-up"));
    follow_padded(FOUR, 97, "");
    page();
    CHECK(has(printed, ">live bytes<") && has(printed, "Close-up") && page_fits());
}

static void each_key_of_the_legend_has_its_colour_and_its_own_room(void)
{
    follow_padded(FOUR, 97, "");
    page();
    CHECK(has(printed,
              PAYLOAD_COLOUR ".*>payload<.*\n.*" OVERHEAD_COLOUR ".*>overhead<.*\n.*" FREE_COLOUR
                             ".*>free<.*\n.*#hatching.*holes<.*\n.*" HEAP_COLOUR
                             ".*>heap size<.*\n.*" LIVE_COLOUR ".*>live bytes<"));
    CHECK(drawn("d='M%d ?h18'/><text x='%d'", LEFT, LEFT + 24));
    CHECK(drawn("d='M%d ?h18'", LEFT + 40 + 7 * (int)strlen("payload")));
}

static void the_close_up_is_centred_on_the_top_finding(void)
{
    text_t text;
    FILE *const out = text_open(&text);
    for (size_t line = 1; line <= 200; line++)
        fputs(line == 61 ? "a 1 8 # 8 16\n" : "f -1 #\n", out);
    follow_script(kept(text_close(&text)));
    page();
    CHECK(has(printed, "Close-up.* overhead, .* 61:"));
    CHECK(drawn("<rect x='%f' y='?' width='%d'", x_at(12, 24) + 0.5, WIDTH / 2 - 1));
}

static void the_close_up_outlines_the_findings_span_among_its_neighbours(void)
{
    /* The hole that would have fitted is far below the block that grew the heap. */
    follow_padded(row_of(200), 0, "f 50 #\na 50 8 # 3208 3216\n");
    waste.findings[WASTE_OVERHEAD].bytes = 0;
    page();
    CHECK(has(printed, "Close-up.* missed-fit, .* 202: 16 bytes"));
    CHECK(has(printed, "<title>block 49:") && has(printed, "<title>block 51:"));
    CHECK(count_of("<g>") == 9 &&
          drawn("stroke-width='2.5' d='M%f ?H%fV", x_at(23, 24), x_at(24, 24)));
}

static void the_close_up_of_a_failure_shows_its_end(void)
{
    follow_padded(FOUR, 120, "a 1 8\n");
    page();
    CHECK(has(printed, "failure<") && has(printed, "Close-up.* 124<"));
}

static void a_crowded_close_up_covers_fewer_requests(void)
{
    /* Only the last 6 requests leave out the free of the lowest block. */
    follow_padded(row_of(120), 0,
                  "f 0 #\nf -1 #\nf -1 #\nf -1 #\nf -1 #\nf -1 #\na 0 8 # 1928 1936\na 999 8\n");
    page();
    CHECK(count_of("<g>") == 1 && drawn("<rect x='%f' y", x_at(5, 6) + 0.5));
}

int main(void)
{
    RUN(a_box_spans_its_blocks_life_and_offsets);
    RUN(the_break_is_a_staircase_over_the_free_space);
    RUN(the_axes_give_offsets_and_lines);
    RUN(a_needless_growth_is_marked_above_its_column);
    RUN(a_part_of_a_trace_shows_the_blocks_from_those_that_it_touches_up);
    RUN(a_thin_payload_is_stretched_to_hold_its_label);
    RUN(a_label_shrinks_to_its_box_and_an_empty_payload_has_none);
    RUN(too_many_blocks_get_no_close_up);
    RUN(lines_are_labelled_at_round_steps);
    RUN(the_overview_follows_the_heap_and_the_live_bytes);
    RUN(the_peak_is_marked_with_its_label_turned_inward);
    RUN(a_column_shows_the_fullest_moment_of_its_requests);
    RUN(small_holes_are_hatched_and_not_drawn_as_large_ones);
    RUN(sizes_are_labelled_in_powers_of_two);
    RUN(marks_do_not_cover_each_other);
    RUN(a_hundred_requests_are_drawn_block_by_block);
    RUN(each_key_of_the_legend_has_its_colour_and_its_own_room);
    RUN(the_close_up_is_centred_on_the_top_finding);
    RUN(the_close_up_outlines_the_findings_span_among_its_neighbours);
    RUN(the_close_up_of_a_failure_shows_its_end);
    RUN(a_crowded_close_up_covers_fewer_requests);
}
