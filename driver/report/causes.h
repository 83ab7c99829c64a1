/* The name of each cause of waste, what it means, and what to do about it. */
#ifndef DRIVER_CAUSES_H
#define DRIVER_CAUSES_H

#include <stdio.h>

#include "driver/analyze/waste.h"

typedef struct {
    const char *name, *meaning;
} cause_t;

const cause_t *causes_get(waste_kind_t kind);

/* Prints the change that suits what this trace showed, with `between` between its sentences. */
void causes_print_advice(FILE *out, const waste_t *waste, waste_kind_t kind, const char *between);

#endif
