/* A short trace is drawn block by block. A long one gets an overview, and below it a close-up of
 * the top finding, or of the last requests before a failure. */
#include "map.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "causes.h"
#include "closeup.h"
#include "driver/os/output.h"
#include "overview.h"
#include "quote.h"

enum { RIGHT = 44, KEYS_Y = 72, SHORT_TRACE = 100, CLOSEUP_OPS = 24 };

static int draw_label(FILE *out, int x, const char *label)
{
    fprintf(out, "<text x='%d' y='%d'>%s</text>\n", x + 24, KEYS_Y + 5, label);
    return x + 40 + 7 * (int)strlen(label);
}

/* Draws one entry of the legend, and returns the x position for the next entry. */
static int draw_key(FILE *out, int x, const char *colour, int thickness, const char *label)
{
    fprintf(out, "<path stroke='%s' stroke-width='%d' d='M%d %dh18'/>", colour, thickness, x,
            KEYS_Y);
    return draw_label(out, x, label);
}

static void draw_legend(FILE *out, bool overview)
{
    int x = draw_key(out, LEFT, PAYLOAD_COLOUR, 12, "payload");
    x = draw_key(out, x, OVERHEAD_COLOUR, 12, "overhead");
    x = draw_key(out, x, FREE_COLOUR, 12, "free");
    if (overview)
        x = draw_key(out, x, HATCHING_PAINT, 12, "small blocks and holes");
    x = draw_key(out, x, HEAP_COLOUR, 2, "heap size");
    if (overview)
        x = draw_key(out, x, LIVE_COLOUR, 2, "live bytes");
    canvas_begin_mark(out, x + 12, KEYS_Y + 5);
    fputs("/>", out);
    draw_label(out, x, "unnecessary growth");
}

static void draw_heading(FILE *out, const char *title, const layout_t *layout, const waste_t *waste)
{
    fprintf(out, "<text x='%d' y='26' font-size='17' font-weight='bold'>", LEFT);
    quote_xml(out, title);
    fprintf(
        out,
        "</text>\n<text x='%d' y='48'>%.1f%% utilization of a heap of %" PRIu64 " bytes%s</text>\n",
        LEFT, 100.0 * (double)waste->peak_bytes / (double)larger_of((size_t)waste->heap_bytes, 1),
        waste->heap_bytes, layout->count == layout->trace->op_count ? "" : ", up to the failure");
}

/* The span that a finding is about, or else the block that its request took. */
static span_t span_of(const layout_t *layout, const finding_t *finding)
{
    if (finding->size == 0)
        return extent_span(&layout->extents[finding->op]);
    return (span_t){(size_t)finding->start, (size_t)(finding->start + finding->size)};
}

/* Draws as many requests around `focus` as there is room for, and returns the panel's height or 0.
 * `span` is the part of the heap to outline, or NULL. */
static double draw_around(FILE *out, const layout_t *layout, size_t focus, const span_t *span,
                          double top)
{
    double height = 0;
    for (size_t ops = CLOSEUP_OPS; ops != 0 && height == 0; ops /= 2) {
        const size_t to = smaller_of(excess_of(focus, ops / 2) + ops, layout->count);
        const size_t from = excess_of(to, ops);
        height = span != NULL ? closeup_draw_span(out, layout, from, to, top, focus, *span)
                              : closeup_draw(out, layout, from, to, top);
    }
    return height;
}

static void describe_finding(FILE *out, const waste_t *waste, waste_kind_t kind, span_t span)
{
    const finding_t *const finding = &waste->findings[kind];
    fprintf(out, "Close-up of the top finding, %s, at line %" PRIu32 ": %zu bytes are outlined",
            causes_get(kind)->name, finding->request.line, span_size(span));
    if (finding->free_blocks > 1)
        fprintf(out, " (free blocks: %" PRIu64 ")", finding->free_blocks);
}

/* Returns the height that was used, including margins. */
static double draw_closeup(FILE *out, const layout_t *layout, const waste_t *waste, double top)
{
    const bool failed = layout->count < layout->trace->op_count;
    const waste_kind_t kind = waste_largest(waste);
    const finding_t *const finding = &waste->findings[kind];
    if (!failed && finding->bytes == 0)
        return 0;
    const size_t focus = failed ? layout->count - 1 : (size_t)finding->op;
    const span_t span = span_of(layout, finding);
    const double height = draw_around(out, layout, focus, failed ? NULL : &span, top + ABOVE_PANEL);
    if (height == 0)
        return 0;
    fprintf(out, "<text x='%d' y='%.1f' font-weight='bold'>", LEFT, top + LINE_HEIGHT);
    if (failed)
        fprintf(out, "Close-up: the last correct request is at line %" PRIu32,
                layout->trace->lines[focus]);
    else
        describe_finding(out, waste, kind, span);
    fputs("</text>\n", out);
    return ABOVE_PANEL + height + BELOW_PANEL;
}

/* Returns the page's height. */
static double draw_panels(FILE *out, const layout_t *layout, const waste_t *waste)
{
    const double top = KEYS_Y + ABOVE_PANEL + 4;
    double height =
        layout->count <= SHORT_TRACE ? closeup_draw(out, layout, 0, layout->count, top) : 0;
    draw_legend(out, height == 0);
    if (height != 0)
        return top + height + BELOW_PANEL;
    height = top + overview_draw(out, layout, top) + BELOW_PANEL;
    return height + draw_closeup(out, layout, waste, height);
}

void map_write(const char *path, const char *title, const layout_t *layout, const waste_t *waste)
{
    text_t body; /* buffered, because the SVG starts with its height, which is known last */
    FILE *const page = text_open(&body);
    draw_heading(page, title, layout, waste);
    const int height = (int)draw_panels(page, layout, waste);

    const int width = LEFT + WIDTH + RIGHT;
    const output_t svg = output_open(path);
    fprintf(svg.file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='13'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n%s</svg>\n",
            width, height, width, height, text_close(&body));
    output_close(svg);
    free(body.bytes);
}
