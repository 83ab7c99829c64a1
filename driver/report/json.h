/* The report for scripts. */
#ifndef DRIVER_JSON_H
#define DRIVER_JSON_H

#include "driver/run/verdict.h"

/* One document, or for several verdicts an array of them. */
void json_print(FILE *out, const allocators_t *allocators, const verdict_t *verdicts, size_t count);

#endif
