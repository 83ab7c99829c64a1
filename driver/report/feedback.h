/* --feedback: for each allocator, what its author would see by running the driver with -v --why. */
#ifndef DRIVER_FEEDBACK_H
#define DRIVER_FEEDBACK_H

#include "driver/evaluate/evaluation.h"

/* Writes a file for each. It changes their paths into those that the author would have, and so must
 * be the last report. */
void feedback_write(const options_t *options, evaluation_t *all, size_t count);

#endif
