/* A short trace is drawn block by block. A long one gets an overview, and below it a close-up of
 * the heap's last growth if that has few enough blocks. */
#include "map.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "closeup.h"
#include "driver/os/output.h"
#include "overview.h"
#include "quote.h"

enum { RIGHT = 44, KEYS_Y = 72, SHORT_TRACE = 100, CLOSEUP_OPS = 24, FEWEST_OPS = 6 };

static int draw_label(FILE *out, int x, const char *label)
{
    fprintf(out, "<text x='%d' y='%d'>%s</text>\n", x + 24, KEYS_Y + 5, label);
    return x + 40 + 7 * (int)strlen(label);
}

/* Returns where the next key goes. */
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
    x = draw_key(out, x, HEAP_COLOUR, 2, "heap size");
    if (overview)
        x = draw_key(out, x, LIVE_COLOUR, 2, "live bytes");
    canvas_begin_mark(out, x + 12, KEYS_Y + 5);
    fputs("/>", out);
    draw_label(out, x, "the heap grew needlessly");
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

/* Returns the height that it took. After a failure it shows the requests that led up to that. */
static double draw_closeup(FILE *out, const layout_t *layout, double top)
{
    const bool failed = layout->count < layout->trace->op_count;
    size_t focus = layout->count - 1;
    while (!failed && focus > 0 &&
           layout->placements[focus - 1].heap_bytes == layout_heap_bytes(layout))
        focus--;
    for (size_t ops = CLOSEUP_OPS; ops >= FEWEST_OPS; ops /= 2) {
        const size_t to = smaller_of(excess_of(focus, ops / 2) + ops, layout->count);
        const double height = closeup_draw(out, layout, excess_of(to, ops), to, top + ABOVE_PANEL);
        if (height == 0)
            continue;
        fprintf(out,
                "<text x='%d' y='%.1f' font-weight='bold'>Close-up: %s line %" PRIu32 "</text>\n",
                LEFT, top + LINE_HEIGHT,
                failed ? "the last sound request is at" : "the heap has its final size from",
                layout->trace->lines[focus]);
        return ABOVE_PANEL + height + BELOW_PANEL;
    }
    return 0;
}

/* Returns the page's height. */
static double draw_panels(FILE *out, const layout_t *layout)
{
    const double top = KEYS_Y + ABOVE_PANEL + 4;
    double height =
        layout->count <= SHORT_TRACE ? closeup_draw(out, layout, 0, layout->count, top) : 0;
    draw_legend(out, height == 0);
    if (height != 0)
        return top + height + BELOW_PANEL;
    height = top + overview_draw(out, layout, top) + BELOW_PANEL;
    return height + draw_closeup(out, layout, height);
}

void map_write(const char *path, const char *title, const layout_t *layout, const waste_t *waste)
{
    text_t body; /* the page's height comes first, but is known last */
    FILE *const page = text_open(&body);
    draw_heading(page, title, layout, waste);
    const int height = (int)draw_panels(page, layout);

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
