/* What fragmentation is compared with: a plain best fit, simulated on another allocator's blocks.
 */
#ifndef DRIVER_BESTFIT_H
#define DRIVER_BESTFIT_H

#include "layout.h"

/* The heap that it needs, if it splits, coalesces, resizes in place where it can, and grows by only
 * what it lacks. */
size_t bestfit_heap_bytes(const layout_t *layout);

#endif
