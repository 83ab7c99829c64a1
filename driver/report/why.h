/* --why: reports what the traces showed of an allocator's waste and work. */
#ifndef DRIVER_WHY_H
#define DRIVER_WHY_H

#include "driver/evaluate/evaluation.h"

void why_print(const evaluation_t *e);

/* Prints members of a JSON object, each after a comma. */
void why_print_json(FILE *out, const evaluation_t *e);

#endif
