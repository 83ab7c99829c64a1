/* Several allocators side by side, for people. */
#ifndef DRIVER_COMPARISON_H
#define DRIVER_COMPARISON_H

#include "driver/evaluate/evaluation.h"

/* A row for each; and before that, under -v, a row for each trace. */
void comparison_print(const options_t *options, const evaluation_t *all, size_t count);

#endif
