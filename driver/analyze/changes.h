/* Tests advice before it is given, by simulating one change to the allocator at a time. */
#ifndef DRIVER_CHANGES_H
#define DRIVER_CHANGES_H

#include "bestfit.h"
#include "waste.h"

/* Moves the bytes that a change saves from fragmentation to the finding that advises that change.
 * `own` is how the allocator was seen to grow its heap and to resize blocks. */
void changes_try(const layout_t *layout, policy_t own, waste_t *waste);

#endif
