/* The report for a gradebook. */
#ifndef DRIVER_CSV_H
#define DRIVER_CSV_H

#include "driver/run/verdict.h"

void csv_print(FILE *out, const verdict_t *verdicts, size_t count);

#endif
