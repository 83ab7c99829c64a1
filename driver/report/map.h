/* Draws where a trace's blocks lay: heap offset against time, as an SVG picture. */
#ifndef DRIVER_MAP_H
#define DRIVER_MAP_H

#include "driver/run/plan.h"

/* Draws the trace's first `count` ops: all of them, unless the allocator failed. */
void map_draw(FILE *out, const char *title, const trace_t *trace, const placement_t *placements,
              size_t count);

#endif
