/* A model of a heap's free space, as a set of free ranges ("gaps"). Adding, removing or finding a
 * gap takes logarithmic time. */
#ifndef DRIVER_GAPS_H
#define DRIVER_GAPS_H

#include <stdbool.h>

#include "ordered.h"

/* The heap offsets [start, end). A search that finds nothing returns an empty span. */
typedef struct {
    size_t start, end;
} span_t;

/* Whether a newly freed span is coalesced with the free block before it, and with the one after
 * it. */
typedef struct {
    bool before, after;
} coalescing_t;

typedef struct {
    ordered_t by_start, by_size;
    coalescing_t coalesces;
    size_t bytes, count;
} gaps_t;

static inline size_t span_size(span_t span)
{
    return span.end - span.start;
}

/* Marks the span as free. Part of it may be free already, because a block of size 0 may be inside
 * another block. */
void gaps_add(gaps_t *gaps, span_t span);

/* Marks the span as not free. */
void gaps_take(gaps_t *gaps, span_t span);

/* The gap that holds this byte. */
span_t gaps_at(const gaps_t *gaps, size_t offset);

/* The smallest gap of at least this size. If there are several, the one with the lowest offset. */
span_t gaps_best_fit(const gaps_t *gaps, size_t size);

span_t gaps_largest(const gaps_t *gaps);

void gaps_clear(gaps_t *gaps);

#endif
