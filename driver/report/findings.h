/* Puts the causes of waste into words. */
#ifndef DRIVER_FINDINGS_H
#define DRIVER_FINDINGS_H

#include <stdio.h>

#include "driver/run/waste.h"

typedef struct {
    const char *name, *meaning, *advice;
} cause_t;

const cause_t *findings_cause(waste_kind_t kind);

/* Returns sentences on the finding's instance, one a line, for the caller to free. */
char *findings_instance(const layout_t *layout, const waste_t *waste, waste_kind_t kind);

/* For a heap that ran full: its live bytes and the cause that wasted most. Begins each line with a
 * newline, and ends none. */
void findings_print_chief(FILE *out, const layout_t *layout, const waste_t *waste);

/* Prints an instance with every line but the first indented by 8. */
void findings_print_indented(FILE *out, const char *instance);

#endif
