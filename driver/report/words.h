/* The names that every message uses for requests and addresses. */
#ifndef DRIVER_WORDS_H
#define DRIVER_WORDS_H

#include <stdio.h>

#include "driver/run/result.h"

/* As in: malloc(24) for block 7 */
void words_request(FILE *out, const trace_t *trace, op_t op);

/* As in: heap offset 200, past the break at 192. The heap is the result's, at that size. */
void words_place(FILE *out, const result_t *result, size_t heap_size, uintptr_t address);

#endif
