/* The error or warning from reading a trace file, and the trace's weight. */
#ifndef DRIVER_REMARK_H
#define DRIVER_REMARK_H

#include <stdbool.h>
#include <stdint.h>

/* Which parts of the score a trace counts for in the later labs. A trace whose header has no weight
 * counts for both. */
typedef enum { WEIGHT_NONE, WEIGHT_BOTH, WEIGHT_SPACE, WEIGHT_SPEED } weight_t;

typedef struct {
    char text[200];  /* the error or warning; empty if there is none */
    uint32_t line;   /* the line of the error; 0 if the file could not be opened */
    bool past_limit; /* the only error is that the trace is too large */
    weight_t weight;
} remark_t;

#endif
