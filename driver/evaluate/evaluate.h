/* From an allocator's name to its evaluation. */
#ifndef DRIVER_EVALUATE_H
#define DRIVER_EVALUATE_H

#include "run.h"

/* Ends the driver if the options name a file that cannot be used. It may start the
 * driver afresh, so call it before printing anything. */
setup_t evaluate_set_up(const options_t *options, const listener_t *listener);

void evaluate_clean_up(setup_t *setup);

/* For one of the setup's allocators, or else the built-in one. A process evaluates only one. */
evaluation_t evaluate(const setup_t *setup, size_t number);

#endif
