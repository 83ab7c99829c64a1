/* From an allocator's name to its verdict: finds it, its course and its traces, and settles the
 * word size. */
#ifndef DRIVER_EXAMINE_H
#define DRIVER_EXAMINE_H

#include "driver/run/verdict.h"
#include "driver/trace/sets.h"
#include "options.h"

/* `operand` is NULL for the built-in allocator, and `named` holds the traces that the user named.
 * A process examines only one allocator. */
verdict_t examine(const char *operand, const options_t *options, const trace_set_t *named);

/* Checks the rules alone, prints what it finds, and returns the exit status. */
int examine_rules(const char *operand, const options_t *options);

#endif
