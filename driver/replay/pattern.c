/* Every payload holds part of one repeating pseudo-random sequence, so filling and checking need
 * only memcpy and memcmp. */
#include "pattern.h"

#include <string.h>

#include "driver/os/util.h"

enum { PERIOD = 8191 }; /* a prime, so that data shifted by a typical distance does not match */

/* Returns the `length` bytes, up to PERIOD, that the block should hold from `at` on. */
static const uint8_t *expected(pattern_t pattern, const block_t *block, size_t at, size_t length)
{
    static uint8_t same[PERIOD];
    if (pattern.fill == FILL_ID)
        return memset(same, (uint8_t)block->id, length);

    static uint8_t noise[2 * PERIOD];
    if (noise[0] == 0) {
        uint32_t state = 1;
        for (size_t i = 0; i < PERIOD; i++) {
            state = state * 1664525 + 1013904223;
            noise[i] = noise[i + PERIOD] = (uint8_t)(1 + (state >> 16) % UINT8_MAX);
        }
    }
    const uint32_t phase =
        (block->alloc_line * (PASS_LAST + 1) + pattern.pass) * UINT32_C(2654435761);
    return noise + (phase % PERIOD + at) % PERIOD;
}

/* Skips the middle of a huge block. */
static size_t next_used(const block_t *block, size_t at)
{
    const size_t tail = (size_t)block->size - PERIOD;
    return block->size > TRACE_MAX_SIZE && at >= PERIOD && at < tail ? tail : at;
}

/* How many bytes to fill or compare in one step, starting at `at` and not going past `to`. */
static size_t piece_at(size_t at, size_t to)
{
    return smaller_of(to - at, PERIOD - at % PERIOD);
}

uint8_t pattern_byte(pattern_t pattern, const block_t *block, size_t at)
{
    return *expected(pattern, block, at, 1);
}

void pattern_fill(pattern_t pattern, const block_t *block, size_t from)
{
    const size_t to = pattern.fill != FILL_NONE ? (size_t)block->size : 0;
    for (size_t at = from; (at = next_used(block, at)) < to; at += piece_at(at, to))
        memcpy(block_payload(block) + at, expected(pattern, block, at, piece_at(at, to)),
               piece_at(at, to));
}

size_t pattern_mismatch(pattern_t pattern, const block_t *block, size_t from, size_t to)
{
    if (pattern.fill == FILL_NONE)
        return to;
    for (size_t at = from; (at = next_used(block, at)) < to; at += piece_at(at, to)) {
        const uint8_t *wanted = expected(pattern, block, at, piece_at(at, to));
        if (memcmp(block_payload(block) + at, wanted, piece_at(at, to)) != 0) {
            while (block_payload(block)[at] == *wanted++)
                at++;
            return at;
        }
    }
    return to;
}
