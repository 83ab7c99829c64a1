/* Tests the advice of --why before it is given, by simulating one change to the allocator at a
 * time. */
#ifndef DRIVER_CHANGES_H
#define DRIVER_CHANGES_H

#include "bestfit.h"
#include "waste.h"

/* For each change that saves space, moves the saved bytes from the fragmentation finding to the
 * finding that recommends the change. `own` describes how the real allocator grows its heap and
 * resizes blocks. */
void changes_try(const layout_t *layout, policy_t own, waste_t *waste);

#endif
