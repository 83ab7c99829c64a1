/* Prints the results as CSV, for a gradebook. */
#ifndef DRIVER_CSV_H
#define DRIVER_CSV_H

#include "driver/evaluate/evaluation.h"

void csv_print(FILE *out, const options_t *options, const evaluation_t *all, size_t count);

#endif
