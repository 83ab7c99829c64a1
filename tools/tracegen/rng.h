/* Seeded random numbers that are the same on every machine, unlike those of rand(). */
#ifndef TOOLS_TRACEGEN_RNG_H
#define TOOLS_TRACEGEN_RNG_H

#include <stdint.h>
#include <stdlib.h>

/* The state of nrand48, whose sequence POSIX specifies. */
typedef struct {
    unsigned short state[3];
} rng_t;

static inline rng_t rng_seeded(uint32_t seed)
{
    return (rng_t){{0x330E, (unsigned short)seed, (unsigned short)(seed >> 16)}};
}

/* A number from 0 to `bound` - 1. Scaling uses the high bits, which are the most random. */
static inline uint32_t rng_below(rng_t *rng, uint32_t bound)
{
    return (uint32_t)((uint64_t)nrand48(rng->state) * bound >> 31);
}

/* A number from `low` to `high`, all equally likely. */
static inline uint32_t rng_between(rng_t *rng, uint32_t low, uint32_t high)
{
    return low + rng_below(rng, high - low + 1);
}

/* A number from `low` (above 0) to `high`, in which each range from x to 2x is equally likely. So
 * small numbers are more common, as small sizes are in real programs. */
static inline uint32_t rng_skewed(rng_t *rng, uint32_t low, uint32_t high)
{
    uint32_t doublings = 1;
    while ((uint64_t)low << doublings < high)
        doublings++;
    const uint32_t from = low << rng_below(rng, doublings);
    return rng_between(rng, from, from < high / 2 ? 2 * from - 1 : high);
}

#endif
