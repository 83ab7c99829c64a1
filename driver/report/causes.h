/* The text for each cause of waste: its name, its meaning, and advice on how to fix it. */
#ifndef DRIVER_CAUSES_H
#define DRIVER_CAUSES_H

#include <stdio.h>

#include "driver/analyze/waste.h"

typedef struct {
    const char *name, *meaning;
} cause_t;

const cause_t *causes_get(waste_kind_t kind);

/* Prints the advice that fits this trace's results. `between` separates the sentences. */
void causes_print_advice(FILE *out, const waste_t *waste, waste_kind_t kind, const char *between);

#endif
