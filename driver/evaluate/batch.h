/* Evaluates several allocators, each in a process of its own, so that none can stop another. */
#ifndef DRIVER_BATCH_H
#define DRIVER_BATCH_H

#include "evaluate.h"

/* Fills in an evaluation for each of the setup's allocators. Ends the driver as soon as two of them
 * turn out to be graded differently. */
void batch_evaluate(const setup_t *setup, evaluation_t *evaluations);

#endif
