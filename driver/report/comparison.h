/* Prints a text report that compares several allocators. */
#ifndef DRIVER_COMPARISON_H
#define DRIVER_COMPARISON_H

#include "driver/evaluate/evaluation.h"

/* Prints a row for each allocator. Under -v, a row for each trace comes first. */
void comparison_print(const options_t *options, const evaluation_t *all, size_t count);

#endif
