/* Writes the files for --feedback. Each holds what the allocator's author would see with -v
 * --why. */
#ifndef DRIVER_FEEDBACK_H
#define DRIVER_FEEDBACK_H

#include "driver/evaluate/evaluation.h"

/* Writes a file for each allocator. This changes the paths in the evaluations to those that the
 * author would see, so call it after all other reports. */
void feedback_write(const options_t *options, evaluation_t *all, size_t count);

#endif
