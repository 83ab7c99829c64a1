/* What the reader has to say about a file, whether or not it could read a trace from it. */
#ifndef DRIVER_REMARK_H
#define DRIVER_REMARK_H

#include <stdbool.h>
#include <stdint.h>

/* What a trace counts for in the later labs. Any trace without their header counts for both. */
typedef enum { WEIGHT_NONE, WEIGHT_BOTH, WEIGHT_SPACE, WEIGHT_SPEED } weight_t;

typedef struct {
    char text[200];  /* why it was refused, or a warning; empty if there is neither */
    uint32_t line;   /* of a refusal; 0 if the file could not be opened */
    bool past_limit; /* it was refused for its size alone */
    weight_t weight;
} remark_t;

#endif
