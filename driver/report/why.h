/* Prints the report for --why: where an allocator wastes space and time. */
#ifndef DRIVER_WHY_H
#define DRIVER_WHY_H

#include "driver/evaluate/evaluation.h"

void why_print(const evaluation_t *e);

/* Prints members of a JSON object, each after a comma. */
void why_print_json(FILE *out, const evaluation_t *e);

#endif
