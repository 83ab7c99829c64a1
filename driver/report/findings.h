/* Describes a finding (a cause of waste) by using one request as an example. */
#ifndef DRIVER_FINDINGS_H
#define DRIVER_FINDINGS_H

#include <stdio.h>

#include "driver/analyze/waste.h"

/* Prints sentences about the finding's example request. `between` separates the sentences. */
void findings_print_instance(FILE *out, const waste_t *waste, waste_kind_t kind,
                             const char *between);

/* For a heap that reached its limit: prints its live bytes and the largest cause of waste, in up to
 * 6 lines. There is a newline before each line, and none after the last. */
void findings_print_largest(FILE *out, const waste_t *waste);

#endif
