/* Several allocators side by side, for people. */
#ifndef DRIVER_ROSTER_H
#define DRIVER_ROSTER_H

#include "driver/run/verdict.h"

/* A row for each; and before that, if `by_trace`, a row for each trace. */
void roster_print(const verdict_t *verdicts, size_t count, bool by_trace);

#endif
