/* The map's panel for a few requests, in which every block has its id and a tooltip. */
#ifndef DRIVER_CLOSEUP_H
#define DRIVER_CLOSEUP_H

#include "canvas.h"

/* Draws the ops from `from` up to `to`, and the part of the heap that they concern. Returns the
 * panel's height; or 0, having drawn nothing, if that part has too many blocks. */
double closeup_draw(FILE *out, const layout_t *layout, size_t from, size_t to, double top);

/* The same for a span of the heap and the nearest blocks on each side. The span is outlined at the
 * op `focus`, which is one of those drawn. */
double closeup_draw_span(FILE *out, const layout_t *layout, size_t from, size_t to, double top,
                         size_t focus, span_t span);

#endif
