/* Fills payloads with known bytes, and checks them later. The pseudo-random pattern (FILL_NOISE)
 * differs between blocks, offsets and passes, and has no zero byte, so old, shifted or cleared data
 * does not match it. For a block above TRACE_MAX_SIZE, only the two ends are filled and checked. */
#ifndef DRIVER_PATTERN_H
#define DRIVER_PATTERN_H

#include "plan.h"

typedef struct {
    fill_t fill;
    pass_t pass;
} pattern_t;

/* What byte `at` of the block should hold. */
uint8_t pattern_byte(pattern_t pattern, const block_t *block, size_t at);

/* Writes the block's bytes from `from` to its end. */
void pattern_fill(pattern_t pattern, const block_t *block, size_t from);

/* Returns the first wrong byte in [from, to), or `to` if there is none. */
size_t pattern_mismatch(pattern_t pattern, const block_t *block, size_t from, size_t to);

#endif
