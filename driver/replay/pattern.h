/* The bytes that the driver keeps in payloads. Noise differs from block to block, from place to
 * place and from pass to pass, and no byte of it is zero, so stale, shifted or cleared data cannot
 * pass for it. Of a block above TRACE_MAX_SIZE, only the ends are filled and compared. */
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
