/* Describes the request that is the example of a finding. */
#ifndef DRIVER_FINDINGS_H
#define DRIVER_FINDINGS_H

#include <stdio.h>

#include "driver/analyze/waste.h"

/* Prints sentences on the finding's request, with `between` between them. */
void findings_print_instance(FILE *out, const waste_t *waste, waste_kind_t kind,
                             const char *between);

/* For a heap that ran full: its live bytes and the cause that wasted most. Prints up to 6 lines. It
 * begins each with a newline, and ends none. */
void findings_print_largest(FILE *out, const waste_t *waste);

#endif
