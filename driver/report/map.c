/* The picture is a grid of fixed size, whatever the trace's length. Each cell is shaded by how much
 * of its stretch of the heap held payloads during its stretch of time. */
#include "map.h"

#include <stdlib.h>

#include "driver/report/quote.h"
#include "driver/util.h"

enum { MAX_COLUMNS = 400, MAX_ROWS = 200, SHADES = 8, MAX_TICKS = 6 };
enum { LEFT = 84, TOP = 92, WIDTH = 800, HEIGHT = 400, RIGHT = 36, BOTTOM = 52 }; /* pixels */

static const char UNUSED_COLOUR[] = "#f6dfb5";
static const char PAYLOAD_COLOUR[] = "#4a86c5";
static const char HEAP_COLOUR[] = "#1f2328";
static const char LIVE_COLOUR[] = "#c8102e";

typedef struct {
    int64_t ops;
    size_t heap_bytes, live_bytes; /* the most during its time */
    int64_t filled[MAX_ROWS];      /* payload bytes in each row, summed over its ops */
} column_t;

typedef struct {
    size_t columns, row_bytes;
    size_t requests, heap_bytes;
    size_t peak_bytes, peak_column, peak_line;
    int64_t row_live[MAX_ROWS];
    column_t column[MAX_COLUMNS];
} grid_t;

typedef struct {
    size_t offset, size;
} extent_t;

/* ---- From placements to the grid ---- */

/* Adds (sign 1) or removes (sign -1) a payload, with `ops_left` of the column's ops to come. */
static void spread(grid_t *grid, column_t *column, extent_t extent, int64_t sign, int64_t ops_left)
{
    const size_t end = extent.offset + extent.size;
    for (size_t at = extent.offset; at < end;) {
        const size_t row = at / grid->row_bytes;
        const size_t bytes = smaller_of(end, (row + 1) * grid->row_bytes) - at;
        grid->row_live[row] += sign * (int64_t)bytes;
        column->filled[row] += sign * (int64_t)bytes * ops_left;
        at += bytes;
    }
}

static void fill_grid(grid_t *grid, const trace_t *trace, const placement_t *placements,
                      size_t count)
{
    extent_t *const extents = must_calloc(trace->slot_count, sizeof *extents);
    size_t live = 0;
    size_t i = 0;
    for (size_t x = 0; x < grid->columns; x++) {
        column_t *const column = &grid->column[x];
        const size_t end = (size_t)((uint64_t)count * (x + 1) / grid->columns);
        column->ops = (int64_t)(end - i);
        for (size_t row = 0; row < MAX_ROWS; row++)
            column->filled[row] = grid->row_live[row] * column->ops;
        for (; i < end; i++) {
            const op_t op = trace->ops[i];
            extent_t *const extent = &extents[op.slot];
            if (op.kind != OP_WRITE) {
                live = live - extent->size + op.size;
                spread(grid, column, *extent, -1, (int64_t)(end - i));
                *extent = (extent_t){placements[i].offset, op.size};
                spread(grid, column, *extent, 1, (int64_t)(end - i));
                grid->requests++;
            }
            column->heap_bytes = placements[i].heap_bytes;
            column->live_bytes = larger_of(column->live_bytes, live);
            if (live > grid->peak_bytes) {
                grid->peak_bytes = live;
                grid->peak_column = x;
                grid->peak_line = trace->lines[i];
            }
        }
    }
    free(extents);
}

/* From 0 for a cell with no payload at all, to SHADES for a full one. */
static int shade_of(const grid_t *grid, size_t x, size_t row)
{
    const column_t *const column = &grid->column[x];
    const int64_t full = (int64_t)grid->row_bytes * column->ops;
    const int shade = (int)((column->filled[row] * SHADES + full / 2) / full);
    return shade == 0 && column->filled[row] != 0 ? 1 : shade;
}

/* ---- From the grid to SVG ---- */

static double x_of(double part, size_t whole)
{
    return LEFT + WIDTH * part / (double)larger_of(whole, 1);
}

static double y_of(const grid_t *grid, size_t bytes)
{
    return TOP + HEIGHT - HEIGHT * (double)bytes / (double)larger_of(grid->heap_bytes, 1);
}

/* One path for each shade, in which a run of like cells in a row is one rectangle. */
static void draw_cells(FILE *out, const grid_t *grid)
{
    fprintf(out,
            "<g fill='%s' shape-rendering='crispEdges' "
            "transform='translate(%d %d) scale(%f %f)'>\n",
            PAYLOAD_COLOUR, LEFT, TOP + HEIGHT, x_of(1, grid->columns) - LEFT,
            y_of(grid, grid->row_bytes) - y_of(grid, 0));
    for (int shade = 1; shade <= SHADES; shade++) {
        fprintf(out, "<path fill-opacity='%.3f' d='M0 0", (double)shade / SHADES);
        for (size_t row = 0; row < MAX_ROWS; row++)
            for (size_t x = 0; x < grid->columns; x++) {
                const size_t start = x;
                while (x < grid->columns && shade_of(grid, x, row) == shade)
                    x++;
                if (x > start)
                    fprintf(out, "M%zu %zuh%zuv1H%zuz", start, row, x - start, start);
            }
        fputs("'/>\n", out);
    }
    fputs("</g>\n", out);
}

/* Prints the start of a path: the heap's size or the live bytes, as steps from left to right. */
static void begin_steps(FILE *out, const grid_t *grid, bool live)
{
    fprintf(out, "<path d='M%d %d", LEFT, TOP + HEIGHT);
    for (size_t x = 0; x < grid->columns; x++) {
        const column_t *const column = &grid->column[x];
        fprintf(out, "V%.1fH%.1f", y_of(grid, live ? column->live_bytes : column->heap_bytes),
                x_of((double)x + 1, grid->columns));
    }
}

static void draw_curves(FILE *out, const grid_t *grid)
{
    begin_steps(out, grid, false); /* blanks what lies above the break */
    fprintf(out, "H%dV0H%dz' fill='white'/>\n", LEFT + WIDTH, LEFT);
    begin_steps(out, grid, false);
    fprintf(out, "' fill='none' stroke='%s' stroke-width='1.6'/>\n", HEAP_COLOUR);
    begin_steps(out, grid, true);
    fprintf(out, "' fill='none' stroke='%s' stroke-width='1.6'/>\n", LIVE_COLOUR);
}

static void draw_peak(FILE *out, const grid_t *grid)
{
    const double x = x_of((double)grid->peak_column + 0.5, grid->columns);
    const double y = y_of(grid, grid->peak_bytes);
    const char *const anchor = x < x_of(1, 6) ? "start" : x > x_of(5, 6) ? "end" : "middle";
    fprintf(out,
            "<path stroke='%s' stroke-dasharray='3' d='M%.1f %dV%.1f'/>\n"
            "<circle cx='%.1f' cy='%.1f' r='4.5' fill='%s' stroke='white'/>\n"
            "<text x='%.1f' y='%d' text-anchor='%s' fill='%s'>peak: %zu live bytes at line "
            "%zu</text>\n",
            LIVE_COLOUR, x, TOP - 8, y, x, y, LIVE_COLOUR, x, TOP - 12, anchor, LIVE_COLOUR,
            grid->peak_bytes, grid->peak_line);
}

/* The smallest of 1, 2, 5, 10, 20 and so on that covers `range` in MAX_TICKS steps. */
static size_t tick_step(size_t range)
{
    for (size_t power = 1;; power *= 10)
        for (size_t step = power; step <= 5 * power; step = 2 * step + (step > power ? power : 0))
            if (range / step <= MAX_TICKS)
                return step;
}

static void draw_axes(FILE *out, const grid_t *grid)
{
    static const char *const UNITS[] = {"B", "KiB", "MiB"};
    const size_t scale = grid->heap_bytes >> 22 != 0 ? 2 : grid->heap_bytes >> 12 != 0 ? 1 : 0;
    const size_t top = grid->heap_bytes >> (10 * scale);
    for (size_t tick = 0; tick <= top; tick += tick_step(top)) {
        const double y = y_of(grid, tick << (10 * scale));
        fprintf(out,
                "<path stroke='gray' d='M%d %.1fh-5'/>"
                "<text x='%d' y='%.1f' text-anchor='end'>%zu %s</text>\n",
                LEFT, y, LEFT - 8, y + 4, tick, UNITS[scale]);
    }
    for (size_t tick = 0; tick <= grid->requests; tick += tick_step(grid->requests)) {
        const double x = x_of((double)tick, grid->requests);
        fprintf(out,
                "<path stroke='gray' d='M%.1f %dv5'/>"
                "<text x='%.1f' y='%d' text-anchor='middle'>%zu</text>\n",
                x, TOP + HEIGHT, x, TOP + HEIGHT + 20, tick);
    }
    fprintf(out,
            "<path fill='none' stroke='gray' d='M%d %dv%dh%d'/>\n"
            "<text x='%d' y='%d' text-anchor='middle'>time, in requests</text>\n"
            "<text transform='translate(16 %d) rotate(-90)' text-anchor='middle'>heap "
            "offset</text>\n",
            LEFT, TOP, HEIGHT, WIDTH, LEFT + WIDTH / 2, TOP + HEIGHT + 42, TOP + HEIGHT / 2);
}

static void draw_key(FILE *out, int place, const char *colour, int thickness, const char *label)
{
    const int x = LEFT + 170 * place;
    fprintf(out,
            "<path stroke='%s' stroke-width='%d' d='M%d 50h20'/>"
            "<text x='%d' y='55'>%s</text>\n",
            colour, thickness, x, x + 26, label);
}

static void draw_heading(FILE *out, const grid_t *grid, const char *title, bool whole)
{
    fprintf(out, "<text x='%d' y='28' font-size='17'><tspan font-weight='bold'>", LEFT);
    quote_xml(out, title);
    fprintf(out, "</tspan>: %.1f%% utilization of a heap of %zu bytes%s</text>\n",
            100.0 * (double)grid->peak_bytes / (double)larger_of(grid->heap_bytes, 1),
            grid->heap_bytes, whole ? "" : ", up to the failure");
    draw_key(out, 0, PAYLOAD_COLOUR, 12, "payloads");
    draw_key(out, 1, UNUSED_COLOUR, 12, "free or overhead");
    draw_key(out, 2, HEAP_COLOUR, 2, "heap size");
    draw_key(out, 3, LIVE_COLOUR, 2, "live bytes");
}

void map_draw(FILE *out, const char *title, const trace_t *trace, const placement_t *placements,
              size_t count)
{
    grid_t *const grid = must_calloc(1, sizeof *grid);
    grid->columns = smaller_of(count, MAX_COLUMNS);
    grid->heap_bytes = count != 0 ? placements[count - 1].heap_bytes : 0;
    grid->row_bytes = grid->heap_bytes / MAX_ROWS + 1;
    fill_grid(grid, trace, placements, count);

    const int width = LEFT + WIDTH + RIGHT;
    const int height = TOP + HEIGHT + BOTTOM;
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='13'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            width, height, width, height);
    fprintf(out, "<path fill='%s' d='M%d %dh%dv%dH%dz'/>\n", UNUSED_COLOUR, LEFT, TOP, WIDTH,
            HEIGHT, LEFT);
    draw_cells(out, grid);
    draw_curves(out, grid);
    draw_axes(out, grid);
    draw_peak(out, grid);
    draw_heading(out, grid, title, count == trace->op_count);
    fputs("</svg>\n", out);
    free(grid);
}
