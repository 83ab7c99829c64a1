/* The report for scripts. */
#ifndef DRIVER_JSON_H
#define DRIVER_JSON_H

#include <stdio.h>

#include "driver/run/score.h"

/* Returns standard output, for the document alone. Whatever the driver or the allocator prints
 * from now on goes to standard error. */
FILE *json_claim_stdout(void);

void json_print(FILE *out, const allocators_t *allocators, const outcome_t *outcomes, size_t count,
                const score_t *score);

#endif
