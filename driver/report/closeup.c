/* The offsets are not to scale: a payload that would be too thin for its label is drawn taller. */
#include "closeup.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "driver/os/util.h"

enum { FEW_BOXES = 24 }; /* the limit for part of a trace, to keep the panel short */
enum { MAX_BOXES = 64, MAX_EDGES = 4 * MAX_BOXES + 2, TRUE_HEIGHT = 260, DIGIT_WIDTH = 7 };

enum { NEAREST = 4 }; /* blocks on each side of an outlined span */

static const double THINNEST = 1.5; /* pixels between any two edges */

/* One block, from the op that makes it to the op that frees or resizes it. */
typedef struct {
    size_t op, end_op;
    span_t block, payload; /* clipped to the view */
} box_t;

typedef struct {
    panel_t panel;
    span_t view;
    box_t boxes[MAX_BOXES];
    size_t box_count;
    size_t edges[MAX_EDGES]; /* offsets, in rising order */
    double rises[MAX_EDGES]; /* each edge's height above the bottom, in pixels */
    size_t edge_count;
} closeup_t;

/* ---- Choosing the blocks ---- */

static void widen(span_t *view, const layout_t *layout, size_t op)
{
    if (op == NO_OP || layout->extents[op].size == 0)
        return;
    const span_t block = extent_span(&layout->extents[op]);
    *view = (span_t){smaller_of(view->start, block.start), larger_of(view->end, block.end)};
}

static span_t choose_view(const panel_t *panel)
{
    const layout_t *const layout = panel->layout;
    span_t view = {SIZE_MAX, 0};
    for (size_t i = panel->from; i < panel->to; i++) {
        widen(&view, layout, layout->extents[i].replaces);
        widen(&view, layout, i);
    }
    if (panel->to - panel->from == layout->count || view.end == 0)
        view.start = 0;
    if (panel->to > 0)
        view.end = larger_of(view.end, layout->placements[panel->to - 1].heap_bytes);
    return view;
}

/* Widens the span to include the nearest blocks that are live before the op `focus`. */
static span_t view_around(const panel_t *panel, size_t focus, span_t span)
{
    const layout_t *const layout = panel->layout;
    span_t view = span;
    for (size_t added = 0; added < NEAREST; added++) {
        const nearest_t nearest = layout_nearest(layout, focus, view);
        widen(&view, layout, nearest.before);
        widen(&view, layout, nearest.after);
        if (nearest.after == NO_OP)
            view.end = larger_of(view.end, layout->placements[panel->to - 1].heap_bytes);
    }
    return view;
}

/* The part of a span that is in view, which may be empty. */
static span_t clip(const closeup_t *c, span_t span)
{
    const size_t start = smaller_of(larger_of(span.start, c->view.start), c->view.end);
    return (span_t){start, larger_of(start, smaller_of(span.end, c->view.end))};
}

static bool add_box(closeup_t *c, size_t op)
{
    const layout_t *const layout = c->panel.layout;
    const span_t block = clip(c, extent_span(&layout->extents[op]));
    if (span_size(block) == 0)
        return true;
    const bool whole = c->panel.to - c->panel.from == layout->count;
    if (c->box_count == (whole ? MAX_BOXES : FEW_BOXES))
        return false;
    c->boxes[c->box_count++] = (box_t){op, smaller_of(layout->extents[op].until, c->panel.to),
                                       block, clip(c, layout_payload(layout, op))};
    return true;
}

static bool choose_boxes(closeup_t *c)
{
    for (size_t i = 0; i < c->panel.to; i++)
        if (c->panel.layout->extents[i].until > c->panel.from && !add_box(c, i))
            return false;
    return true;
}

/* ---- The scale ---- */

static int by_offset(const void *a, const void *b)
{
    return order_of(*(const size_t *)a, *(const size_t *)b);
}

static double rise_of(const closeup_t *c, size_t offset)
{
    size_t i = 0;
    while (i + 1 < c->edge_count && c->edges[i + 1] <= offset)
        i++;
    if (i + 1 == c->edge_count || offset <= c->edges[i])
        return c->rises[i];
    return c->rises[i] + (c->rises[i + 1] - c->rises[i]) * (double)(offset - c->edges[i]) /
                             (double)(c->edges[i + 1] - c->edges[i]);
}

static void make_scale(closeup_t *c)
{
    size_t all[MAX_EDGES] = {c->view.start, c->view.end};
    size_t count = 2;
    for (const box_t *box = c->boxes; box < c->boxes + c->box_count; box++) {
        all[count++] = box->block.start;
        all[count++] = box->block.end;
        all[count++] = box->payload.start;
        all[count++] = box->payload.end;
    }
    qsort(all, count, sizeof *all, by_offset);

    const double per_byte = TRUE_HEIGHT / (double)larger_of(span_size(c->view), 1);
    c->edges[c->edge_count++] = all[0];
    for (size_t i = 1; i < count; i++) {
        if (all[i] == all[i - 1])
            continue;
        double rise =
            c->rises[c->edge_count - 1] + fmax(THINNEST, per_byte * (double)(all[i] - all[i - 1]));
        for (const box_t *box = c->boxes; box < c->boxes + c->box_count; box++)
            if (box->payload.end == all[i])
                rise = fmax(rise, rise_of(c, box->payload.start) + LINE_HEIGHT);
        c->edges[c->edge_count] = all[i];
        c->rises[c->edge_count++] = rise;
    }
    c->panel.height = fmax(c->rises[c->edge_count - 1], TRUE_HEIGHT);
}

static double y_of(const closeup_t *c, size_t offset)
{
    return c->panel.top + c->panel.height - rise_of(c, offset);
}

/* ---- Drawing ---- */

static void draw_rectangle(const closeup_t *c, size_t from, size_t to, span_t span,
                           const char *colour)
{
    const double x = canvas_x(&c->panel, larger_of(from, c->panel.from));
    fprintf(c->panel.out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>", x + 0.5,
            y_of(c, span.end), canvas_x(&c->panel, to) - x - 1,
            y_of(c, span.start) - y_of(c, span.end), colour);
}

static void draw_box(const closeup_t *c, const box_t *box)
{
    FILE *const out = c->panel.out;
    const trace_t *const trace = c->panel.layout->trace;
    const span_t payload = layout_payload(c->panel.layout, box->op);
    const uint32_t id = trace->ids[trace->ops[box->op].handle];
    fprintf(out,
            "<g><title>block %" PRIu32
            ": %zu bytes at heap offset %zu, in a block of %zu, from line %" PRIu32 "</title>",
            id, span_size(payload), payload.start,
            span_size(extent_span(&c->panel.layout->extents[box->op])), trace->lines[box->op]);
    draw_rectangle(c, box->op, box->end_op, box->block, OVERHEAD_COLOUR);
    draw_rectangle(c, box->op, box->end_op, box->payload, PAYLOAD_COLOUR);
    const double left = canvas_x(&c->panel, larger_of(box->op, c->panel.from));
    const double right = canvas_x(&c->panel, box->end_op);
    const double size =
        fmin(11, 11 * (right - left - 2) / (DIGIT_WIDTH * snprintf(NULL, 0, "%" PRIu32, id)));
    if (span_size(box->payload) != 0)
        fprintf(
            out,
            "<text x='%.1f' y='%.1f' font-size='%.1f' text-anchor='middle' fill='white'>%" PRIu32
            "</text>",
            (left + right) / 2,
            (y_of(c, box->payload.start) + y_of(c, box->payload.end)) / 2 + size / 3, size, id);
    fputs("</g>\n", out);
}

/* Prints the start of a path that follows the break from left to right. */
static void begin_break(const closeup_t *c)
{
    fprintf(c->panel.out, "<path d='M%d %.1f", LEFT, y_of(c, 0));
    for (size_t i = c->panel.from; i < c->panel.to; i++)
        fprintf(c->panel.out, "V%.1fH%.1f", y_of(c, c->panel.layout->placements[i].heap_bytes),
                canvas_x(&c->panel, i + 1));
}

static void draw_offsets(const closeup_t *c)
{
    double free_from = 0;
    for (size_t i = 0; i < c->edge_count; i++) {
        const bool last = i + 1 == c->edge_count;
        if (!last &&
            (c->rises[i] < free_from || c->rises[i] + LINE_HEIGHT > c->rises[c->edge_count - 1]))
            continue;
        canvas_y_tick(&c->panel, y_of(c, c->edges[i]), c->edges[i], "");
        free_from = c->rises[i] + LINE_HEIGHT;
    }
}

static void draw_outline(const closeup_t *c, size_t op, span_t span)
{
    const double x = canvas_x(&c->panel, op);
    fprintf(c->panel.out,
            "<path fill='none' stroke='" NEEDLESS_COLOUR
            "' stroke-width='2.5' d='M%.1f %.1fH%.1fV%.1fH%.1fz'/>\n",
            x, y_of(c, span.start), canvas_x(&c->panel, op + 1), y_of(c, span.end), x);
}

/* Draws the view. If it has too many blocks, draws nothing and returns false. */
static bool draw_view(closeup_t *c)
{
    FILE *const out = c->panel.out;
    const size_t base = c->panel.layout->base;
    if (!choose_boxes(c))
        return false;
    make_scale(c);
    begin_break(c);
    fprintf(out, "V%.1fz' fill='" FREE_COLOUR "'/>\n", y_of(c, 0));
    if (c->view.start < base)
        draw_rectangle(c, c->panel.from, c->panel.to, (span_t){0, base}, OVERHEAD_COLOUR);
    for (size_t i = 0; i < c->box_count; i++)
        draw_box(c, &c->boxes[i]);
    if (c->panel.to == 0 ||
        c->panel.layout->placements[c->panel.to - 1].heap_bytes <= c->view.end) {
        begin_break(c);
        fputs("' fill='none' stroke='" HEAP_COLOUR "' stroke-width='1.6'/>\n", out);
    }
    draw_offsets(c);
    canvas_frame(&c->panel, "heap offset, not to scale");
    return true;
}

double closeup_draw(FILE *out, const layout_t *layout, size_t from, size_t to, double top)
{
    closeup_t c = {.panel = {out, layout, from, to, top, 0}};
    c.view = choose_view(&c.panel);
    return draw_view(&c) ? c.panel.height : 0;
}

double closeup_draw_span(FILE *out, const layout_t *layout, size_t from, size_t to, double top,
                         size_t focus, span_t span)
{
    closeup_t c = {.panel = {out, layout, from, to, top, 0}};
    c.view = view_around(&c.panel, focus, span);
    if (!draw_view(&c))
        return 0;
    draw_outline(&c, focus, span);
    return c.panel.height;
}
