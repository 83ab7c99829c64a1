/* Evaluates several allocators, each in its own process, so that one's failure cannot stop the
 * others. */
#ifndef DRIVER_BATCH_H
#define DRIVER_BATCH_H

#include "evaluate.h"

/* Fills in an evaluation for each of the setup's allocators. Exits as soon as it finds two that
 * would be graded differently. */
void batch_evaluate(const setup_t *setup, evaluation_t *evaluations);

#endif
