/* Prints the results as JSON, for scripts. */
#ifndef DRIVER_JSON_H
#define DRIVER_JSON_H

#include "driver/evaluate/evaluation.h"

/* One object, or for several allocators an array of them. */
void json_print(FILE *out, const options_t *options, const evaluation_t *all, size_t count);

#endif
