/* The bytes that the driver keeps in payloads. They differ from block to block, from place to place
 * and from pass to pass, and none is zero, so stale, shifted or cleared data cannot pass for them.
 */
#ifndef DRIVER_PATTERN_H
#define DRIVER_PATTERN_H

#include "result.h"

/* What byte `at` of the block should hold. */
uint8_t pattern_byte(const block_t *block, pass_t pass, size_t at);

/* Writes the block's bytes from `from` to its end. */
void pattern_fill(const block_t *block, pass_t pass, size_t from);

/* Returns the first wrong byte in [from, to), or `to` if there is none. */
size_t pattern_mismatch(const block_t *block, pass_t pass, size_t from, size_t to);

#endif
