/* Draws the heap map for --map: an SVG picture of a trace's blocks, by heap offset and time. */
#ifndef DRIVER_MAP_H
#define DRIVER_MAP_H

#include "driver/analyze/waste.h"

void map_write(const char *path, const char *title, const layout_t *layout, const waste_t *waste);

#endif
