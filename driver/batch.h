/* Examines several allocators, each in a process of its own, so that none can stop another. */
#ifndef DRIVER_BATCH_H
#define DRIVER_BATCH_H

#include "examine.h"

/* Fills in a verdict for each of the options' allocators, and prints their warnings. */
void batch_examine(const options_t *options, const trace_set_t *named, verdict_t *verdicts);

#endif
