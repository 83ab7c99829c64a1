#include "canvas.h"

#include <inttypes.h>

#include "driver/os/util.h"

enum { MARK_WIDTH = 8 };

double canvas_x(const panel_t *panel, size_t op)
{
    return LEFT +
           WIDTH * (double)(op - panel->from) / (double)larger_of(panel->to - panel->from, 1);
}

static double middle_of(const panel_t *panel, size_t op)
{
    return (canvas_x(panel, op) + canvas_x(panel, op + 1)) / 2;
}

void canvas_y_tick(const panel_t *panel, double y, size_t number, const char *unit)
{
    fprintf(panel->out,
            "<path stroke='gray' d='M%d %.1fh-5'/><text x='%d' y='%.1f' "
            "text-anchor='end'>%zu%s</text>\n",
            LEFT, y, LEFT - 8, y + 4, number, unit);
}

void canvas_begin_mark(FILE *out, double x, double y)
{
    fprintf(out, "<path fill='" NEEDLESS_COLOUR "' d='M%.1f %.1fl%d -9h%dz'", x, y, -MARK_WIDTH / 2,
            MARK_WIDTH);
}

/* A mark that would cover the one before it is left out. */
static void draw_marks(const panel_t *panel)
{
    double free_from = 0;
    for (size_t op = panel->from; op < panel->to; op++) {
        const double x = middle_of(panel, op);
        if (!panel->layout->extents[op].needless_growth || x < free_from)
            continue;
        canvas_begin_mark(panel->out, x, panel->top - 2);
        fprintf(panel->out, "><title>line %" PRIu32 " grew the heap unnecessarily</title></path>\n",
                panel->layout->trace->lines[op]);
        free_from = x + MARK_WIDTH;
    }
}

/* The smallest step among 1, 2, 5, 10, 20, ... that leaves room between labels, for `count` ops. */
static uint32_t label_step(size_t count)
{
    for (uint32_t power = 1;; power *= 10)
        for (uint32_t step = power; step <= 5 * power; step = 2 * step + (step > power ? power : 0))
            if (count <= (uint64_t)step * (WIDTH / (count < 50 ? 50U : 80U)))
                return step;
}

static void draw_lines(const panel_t *panel)
{
    const uint32_t *const lines = panel->layout->trace->lines;
    const uint32_t step = label_step(panel->to - panel->from);
    const double y = panel->top + panel->height;
    double free_from = 0;
    for (size_t op = panel->from; op < panel->to; op++) {
        const double x = middle_of(panel, op);
        if (lines[op] % step != 0 || x < free_from)
            continue;
        fprintf(panel->out,
                "<path stroke='gray' d='M%.1f %.1fv5'/>"
                "<text x='%.1f' y='%.1f' text-anchor='middle'>%" PRIu32 "</text>\n",
                x, y, x, y + 20, lines[op]);
        free_from = x + 9 * (snprintf(NULL, 0, "%" PRIu32, lines[op]) + 1);
    }
}

void canvas_frame(const panel_t *panel, const char *y_title)
{
    draw_marks(panel);
    draw_lines(panel);
    fprintf(panel->out,
            "<path fill='none' stroke='gray' d='M%d %.1fv%.1fh%d'/>\n"
            "<text x='%d' y='%.1f' text-anchor='middle'>line of the trace</text>\n"
            "<text transform='translate(14 %.1f) rotate(-90)' text-anchor='middle'>%s</text>\n",
            LEFT, panel->top, panel->height, WIDTH, LEFT + WIDTH / 2,
            panel->top + panel->height + 40, panel->top + panel->height / 2, y_title);
}
