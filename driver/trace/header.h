/* Formats the header of a trace file, for the driver, mmrun and the trace generator. */
#ifndef DRIVER_HEADER_H
#define DRIVER_HEADER_H

#include <inttypes.h>
#include <stdio.h>

enum {
    HEADER_MAX_WEIGHT = 3, /* later courses read a first number up to this as a weight */
    HEADER_WIDTH = 10,     /* holds any count, so that the header can be rewritten in place */
    HEADER_PADDED_SIZE = 3 * (HEADER_WIDTH + 1) + 2,
};

typedef struct {
    char text[64];
} header_t;

/* The classic driver rejects a correct realloc of any id whose low byte is 128 or more, so we never
 * write such an id. These return the first safe id that is at least `id`, and the nth safe id. */
static inline uint32_t header_safe_id_from(uint32_t id)
{
    return id % 256 < 128 ? id : id - id % 256 + 256;
}

static inline uint32_t header_nth_safe_id(uint32_t n)
{
    return n / 128 * 256 + n % 128;
}

/* Formats the four header lines: a weight or a suggested heap size, the number of ids, the number
 * of requests, and 1. The first three are padded to `width`, which is 0 or HEADER_WIDTH. This
 * function does not allocate memory. */
static inline header_t header_format(uint64_t first, uint32_t ids, uint32_t requests, int width)
{
    header_t header;
    snprintf(header.text, sizeof header.text, "%-*" PRIu64 "\n%-*" PRIu32 "\n%-*" PRIu32 "\n1\n",
             width, first, width, ids, width, requests);
    return header;
}

#endif
