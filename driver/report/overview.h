/* Draws the overview panel of the heap map, which shows a whole trace of any length. */
#ifndef DRIVER_OVERVIEW_H
#define DRIVER_OVERVIEW_H

#include "canvas.h"

/* Returns the panel's height. */
double overview_draw(FILE *out, const layout_t *layout, double top);

#endif
