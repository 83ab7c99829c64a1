/* A grid of fixed size. Each column covers several requests, and shows the heap after the one that
 * left it fullest, since an average would be blurred. A cell mixes the colours of what it holds. If
 * that is several blocks and also free space, it is hatched, so that it does not look like part of
 * one large hole. */
#include "overview.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/os/util.h"

enum { COLUMNS = 400, ROWS = 200, HEIGHT = 400, MAX_TICKS = 6 };

enum { SHADES = 8 };

/* They are drawn in this order, over the colour of free space. */
typedef enum { OVERHEAD, PAYLOAD, HATCHING, LAYERS } layer_t;

typedef struct {
    size_t op; /* the column shows the heap after this op */
    size_t live_bytes;
    uint8_t shades[LAYERS][ROWS]; /* from 0 (transparent) to SHADES */
} column_t;

typedef struct {
    panel_t panel;
    size_t columns, row_bytes, heap_bytes;
    int64_t in_blocks[ROWS], in_payloads[ROWS]; /* bytes */
    int64_t starts[ROWS];                       /* how many blocks start in each row */
    column_t column[COLUMNS];
} grid_t;

/* ---- From the layout to the grid ---- */

static void spread(const grid_t *grid, int64_t *rows, span_t span, int64_t sign)
{
    span.end = smaller_of(span.end, grid->heap_bytes);
    for (size_t at = span.start; at < span.end;) {
        const size_t row = at / grid->row_bytes;
        const size_t bytes = smaller_of(span.end, (row + 1) * grid->row_bytes) - at;
        rows[row] += sign * (int64_t)bytes;
        at += bytes;
    }
}

/* Adds (sign 1) or removes (sign -1) the block that an op made. */
static void count_block(grid_t *grid, size_t op, int64_t sign)
{
    const layout_t *const layout = grid->panel.layout;
    if (op == NO_OP || layout->extents[op].size == 0)
        return;
    spread(grid, grid->in_blocks, extent_span(&layout->extents[op]), sign);
    spread(grid, grid->in_payloads, layout_payload(layout, op), sign);
    grid->starts[smaller_of(layout->extents[op].start / grid->row_bytes, ROWS - 1)] += sign;
}

/* The nearest shade to this share. */
static uint8_t shade_of(int64_t part, int64_t whole)
{
    if (part <= 0 || whole <= 0)
        return 0;
    return (uint8_t)(part >= whole ? SHADES : (SHADES * part + whole / 2) / whole);
}

static void shade_cell(const grid_t *grid, column_t *column, size_t row)
{
    const int64_t payload = grid->in_payloads[row];
    const int64_t bytes = (int64_t)grid->row_bytes;
    column->shades[PAYLOAD][row] = shade_of(payload, bytes);
    if (column->shades[PAYLOAD][row] != SHADES)
        column->shades[OVERHEAD][row] = shade_of(grid->in_blocks[row] - payload, bytes - payload);
    const size_t heap = grid->panel.layout->placements[column->op].heap_bytes;
    const size_t in_heap = smaller_of(excess_of(heap, row * grid->row_bytes), grid->row_bytes);
    if (grid->starts[row] > 1 && shade_of((int64_t)in_heap - grid->in_blocks[row], bytes) != 0)
        column->shades[HATCHING][row] = SHADES;
}

static size_t column_start(const grid_t *grid, size_t x)
{
    return (size_t)((uint64_t)grid->panel.to * x / grid->columns);
}

static size_t payload_of(const layout_t *layout, size_t op)
{
    return op != NO_OP && layout->extents[op].size != 0 ? layout->trace->ops[op].size : 0;
}

static void choose_moments(grid_t *grid)
{
    const layout_t *const layout = grid->panel.layout;
    size_t live = 0;
    for (size_t x = 0; x < grid->columns; x++)
        for (size_t i = column_start(grid, x); i < column_start(grid, x + 1); i++) {
            live = live - payload_of(layout, layout->extents[i].replaces) + payload_of(layout, i);
            if (i == column_start(grid, x) || live > grid->column[x].live_bytes)
                grid->column[x] = (column_t){.op = i, .live_bytes = live};
        }
}

static void fill_cells(grid_t *grid)
{
    const layout_t *const layout = grid->panel.layout;
    spread(grid, grid->in_blocks, (span_t){0, layout->base}, 1);
    size_t i = 0;
    for (column_t *column = grid->column; column < grid->column + grid->columns; column++) {
        for (; i <= column->op; i++) {
            count_block(grid, layout->extents[i].replaces, -1);
            count_block(grid, i, 1);
        }
        for (size_t row = 0; row < ROWS; row++)
            shade_cell(grid, column, row);
    }
}

/* ---- From the grid to SVG ---- */

static double x_of(const grid_t *grid, size_t column)
{
    return LEFT + WIDTH * (double)column / (double)grid->columns;
}

static double y_of(const grid_t *grid, size_t bytes)
{
    return grid->panel.top + HEIGHT - HEIGHT * (double)bytes / (double)(ROWS * grid->row_bytes);
}

/* Prints the start of a path: the heap's size or the live bytes, as steps from left to right. */
static void begin_steps(const grid_t *grid, bool live)
{
    fprintf(grid->panel.out, "<path d='M%d %.1f", LEFT, y_of(grid, 0));
    for (size_t x = 0; x < grid->columns; x++) {
        const size_t heap =
            grid->panel.layout->placements[column_start(grid, x + 1) - 1].heap_bytes;
        fprintf(grid->panel.out, "V%.1fH%.1f", y_of(grid, live ? grid->column[x].live_bytes : heap),
                x_of(grid, x + 1));
    }
}

static bool has_shade(const grid_t *grid, layer_t layer, uint8_t shade)
{
    for (size_t x = 0; x < grid->columns; x++)
        if (memchr(grid->column[x].shades[layer], shade, ROWS) != NULL)
            return true;
    return false;
}

/* Adjacent cells in a row that have the same shade are drawn as one stroke. */
static void draw_cells(const grid_t *grid, layer_t layer, uint8_t shade)
{
    static const char *const PAINTS[LAYERS] = {OVERHEAD_COLOUR, PAYLOAD_COLOUR, HATCHING_PAINT};
    if (!has_shade(grid, layer, shade))
        return;
    FILE *const out = grid->panel.out;
    fprintf(out,
            "<path stroke='%s' stroke-opacity='%.3f' shape-rendering='crispEdges' "
            "transform='translate(%d %.1f) scale(%f %d) translate(0 .5)' d='M0 0",
            PAINTS[layer], (double)shade / SHADES, LEFT, y_of(grid, 0), x_of(grid, 1) - LEFT,
            -HEIGHT / ROWS);
    for (size_t row = 0; row < ROWS; row++)
        for (size_t x = 0; x < grid->columns; x++) {
            const size_t start = x;
            while (x < grid->columns && grid->column[x].shades[layer][row] == shade)
                x++;
            if (x > start)
                fprintf(out, "M%zu %zuh%zu", start, row, x - start);
        }
    fputs("'/>\n", out);
}

static void draw_heap(const grid_t *grid)
{
    FILE *const out = grid->panel.out;
    begin_steps(grid, false);
    fprintf(out, "V%.1fz' fill='" FREE_COLOUR "'/>\n", y_of(grid, 0));
    for (layer_t layer = OVERHEAD; layer <= PAYLOAD; layer++)
        for (uint8_t shade = SHADES; shade > 0; shade--)
            draw_cells(grid, layer, shade);
    fputs("<pattern id='hatching' width='4' height='4' patternUnits='userSpaceOnUse'>"
          "<path stroke='" PAYLOAD_COLOUR "' stroke-width='.5' d='M0 0l4 4M0 4l4-4'/></pattern>\n",
          out);
    draw_cells(grid, HATCHING, SHADES);
    begin_steps(grid, false);
    fputs("' fill='none' stroke='" HEAP_COLOUR "' stroke-width='1.6'/>\n", out);
    begin_steps(grid, true);
    fputs("' fill='none' stroke='" LIVE_COLOUR "' stroke-width='1.6'/>\n", out);
}

static void draw_peak(const grid_t *grid)
{
    size_t peak = 0;
    for (size_t x = 1; x < grid->columns; x++)
        peak = grid->column[x].live_bytes > grid->column[peak].live_bytes ? x : peak;
    const column_t *const column = &grid->column[peak];
    const double x = (x_of(grid, peak) + x_of(grid, peak + 1)) / 2;
    const double y = y_of(grid, column->live_bytes);
    const double top = grid->panel.top - LINE_HEIGHT;
    const char *const anchor = 4 * peak < grid->columns       ? "start"
                               : 4 * peak > 3 * grid->columns ? "end"
                                                              : "middle";
    fprintf(grid->panel.out,
            "<path stroke='" LIVE_COLOUR "' stroke-dasharray='3' d='M%.1f %.1fV%.1f'/>\n"
            "<circle cx='%.1f' cy='%.1f' r='4' fill='" LIVE_COLOUR "' stroke='white'/>\n"
            "<text x='%.1f' y='%.1f' text-anchor='%s' fill='" LIVE_COLOUR
            "'>peak: %zu live bytes at line %" PRIu32 "</text>\n",
            x, top, y, x, y, x, top - 4, anchor, column->live_bytes,
            grid->panel.layout->trace->lines[column->op]);
}

static void draw_sizes(const grid_t *grid)
{
    static const char *const UNITS[] = {" B", " KiB", " MiB"};
    size_t step = 1;
    while (grid->heap_bytes / step > MAX_TICKS)
        step *= 2;
    const size_t scale = step >> 20 != 0 ? 2 : step >> 10 != 0;
    for (size_t bytes = 0; bytes <= grid->heap_bytes; bytes += step)
        canvas_y_tick(&grid->panel, y_of(grid, bytes), bytes >> (10 * scale), UNITS[scale]);
}

double overview_draw(FILE *out, const layout_t *layout, double top)
{
    grid_t *const grid = must_calloc(1, sizeof *grid);
    grid->panel = (panel_t){out, layout, 0, layout->count, top, HEIGHT};
    grid->columns = smaller_of(layout->count, COLUMNS);
    grid->heap_bytes = layout_heap_bytes(layout);
    grid->row_bytes = grid->heap_bytes / ROWS + 1;
    choose_moments(grid);
    fill_cells(grid);
    draw_heap(grid);
    draw_peak(grid);
    draw_sizes(grid);
    canvas_frame(&grid->panel, "heap offset");
    free(grid);
    return HEIGHT;
}
