/* From an allocator's name to its evaluation. */
#ifndef DRIVER_EVALUATE_H
#define DRIVER_EVALUATE_H

#include "run.h"

/* Ends the driver if the options name a peer or a handout that cannot be used. It may start the
 * driver afresh, so call it before printing anything. */
setup_t evaluate_set_up(const options_t *options, const listener_t *listener);

/* `operand` is NULL for the built-in allocator. A process evaluates only one allocator. */
evaluation_t evaluate(const setup_t *setup, const char *operand);

#endif
