/* Every payload is a stretch of one endless, repeating sequence of noise, so filling and comparing
 * are memcpy and memcmp. */
#include "pattern.h"

#include <string.h>

#include "driver/os/util.h"

enum { PERIOD = 8191 }; /* a prime, so that no likely shift lines the sequence up with itself */

/* Returns the PERIOD bytes that the block should hold from `at` on. */
static const uint8_t *expected(const block_t *block, pass_t pass, size_t at)
{
    static uint8_t noise[2 * PERIOD];
    if (noise[0] == 0) {
        uint32_t state = 1;
        for (size_t i = 0; i < PERIOD; i++) {
            state = state * 1664525 + 1013904223;
            noise[i] = noise[i + PERIOD] = (uint8_t)(1 + (state >> 16) % UINT8_MAX);
        }
    }
    const uint32_t phase = (block->born * (PASS_LAST + 1) + pass) * UINT32_C(2654435761);
    return noise + (phase % PERIOD + at) % PERIOD;
}

uint8_t pattern_byte(const block_t *block, pass_t pass, size_t at)
{
    return *expected(block, pass, at);
}

void pattern_fill(const block_t *block, pass_t pass, size_t from)
{
    for (size_t at = from; at < block->size; at += PERIOD)
        memcpy(block_payload(block) + at, expected(block, pass, at),
               smaller_of(block->size - at, PERIOD));
}

size_t pattern_mismatch(const block_t *block, pass_t pass, size_t from, size_t to)
{
    for (size_t at = from; at < to; at += PERIOD) {
        const uint8_t *wanted = expected(block, pass, at);
        if (memcmp(block_payload(block) + at, wanted, smaller_of(to - at, PERIOD)) != 0) {
            while (block_payload(block)[at] == *wanted++)
                at++;
            return at;
        }
    }
    return to;
}
