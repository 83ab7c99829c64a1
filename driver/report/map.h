/* Draws where a trace's blocks lay: heap offset against time, as an SVG picture. */
#ifndef DRIVER_MAP_H
#define DRIVER_MAP_H

#include "driver/analyze/waste.h"

void map_write(const char *path, const char *title, const layout_t *layout, const waste_t *waste);

#endif
