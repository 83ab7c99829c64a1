/* Puts the causes of waste into words. */
#ifndef DRIVER_FINDINGS_H
#define DRIVER_FINDINGS_H

#include <stdio.h>

#include "driver/analyze/waste.h"

typedef struct {
    const char *name, *meaning, *advice;
} cause_t;

const cause_t *findings_cause(waste_kind_t kind);

/* Prints sentences on the finding's request, with `between` between them. */
void findings_print_instance(FILE *out, const waste_t *waste, waste_kind_t kind,
                             const char *between);

/* For a heap that ran full: its live bytes and the cause that wasted most. Begins each line with a
 * newline, and ends none. */
void findings_print_chief(FILE *out, const waste_t *waste);

#endif
