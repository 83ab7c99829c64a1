/* Drawing code that the panels of the heap map (--map) share: positions, colours and axes. */
#ifndef DRIVER_CANVAS_H
#define DRIVER_CANVAS_H

#include <stdio.h>

#include "driver/analyze/layout.h"

enum { LEFT = 112, WIDTH = 800, ABOVE_PANEL = 48, BELOW_PANEL = 52, LINE_HEIGHT = 15 }; /* pixels */

#define PAYLOAD_COLOUR "#3d7ab8"
#define OVERHEAD_COLOUR "#e8890c"
#define FREE_COLOUR "#e3eddc"
#define HATCHING_PAINT "url(#hatching)" /* defined in overview.c */
#define HEAP_COLOUR "#1f2328"
#define LIVE_COLOUR "#c8102e"
#define NEEDLESS_COLOUR "#8e24aa"

/* A panel shows the ops from `from` up to `to`, from left to right. */
typedef struct {
    FILE *out;
    const layout_t *layout;
    size_t from, to;
    double top, height;
} panel_t;

/* The left edge of an op's column. */
double canvas_x(const panel_t *panel, size_t op);

/* A label on the left axis, such as 64 KiB. */
void canvas_y_tick(const panel_t *panel, double y, size_t number, const char *unit);

/* Draws the axes, with the trace's line numbers along the bottom, and marks each needless
 * growth. */
void canvas_frame(const panel_t *panel, const char *y_title);

/* Starts the SVG element for a needless-growth mark, with its tip at (x, y). The caller closes
 * it. */
void canvas_begin_mark(FILE *out, double x, double y);

#endif
