/* Draws a close-up panel of the heap map: a few requests, with an id and a tooltip for each
 * block. */
#ifndef DRIVER_CLOSEUP_H
#define DRIVER_CLOSEUP_H

#include "canvas.h"

/* Draws the ops [from, to), and the part of the heap that they affect. Returns the panel's height.
 * If that part has too many blocks, draws nothing and returns 0. */
double closeup_draw(FILE *out, const layout_t *layout, size_t from, size_t to, double top);

/* Like closeup_draw, but shows `span` and the nearest blocks on each side of it. The span is
 * outlined at the op `focus`, which must be in [from, to). */
double closeup_draw_span(FILE *out, const layout_t *layout, size_t from, size_t to, double top,
                         size_t focus, span_t span);

#endif
