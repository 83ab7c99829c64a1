/* Evaluates one allocator: finds it, builds it, runs its traces and collects the results. */
#ifndef DRIVER_EVALUATE_H
#define DRIVER_EVALUATE_H

#include "run.h"

/* Prepares what all the evaluations share. Exits if the options name a file that cannot be used.
 * This may restart the driver with exec, so call it before printing anything. */
setup_t evaluate_set_up(const options_t *options, const listener_t *listener);

void evaluate_clean_up(setup_t *setup);

/* Evaluates the setup's allocator with this index, or the built-in one if the setup has none. Call
 * this only once in a process. */
evaluation_t evaluate(const setup_t *setup, size_t number);

#endif
