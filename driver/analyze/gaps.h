/* The free space of a heap, as the driver models it. Every call takes logarithmic time. */
#ifndef DRIVER_GAPS_H
#define DRIVER_GAPS_H

#include <stdbool.h>

#include "ordered.h"

/* Heap offsets from `start` up to `end`. A search that finds nothing returns an empty one. */
typedef struct {
    size_t start, end;
} span_t;

/* With which of its free neighbours a span is joined when it becomes free. */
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

/* Part of the span may be free already, since an empty block may lie within another. */
void gaps_add(gaps_t *gaps, span_t span);

/* Removes whatever is free of the span. */
void gaps_take(gaps_t *gaps, span_t span);

/* The gap that holds this byte. */
span_t gaps_at(const gaps_t *gaps, size_t offset);

/* The smallest gap of at least this size, and the lowest of several. */
span_t gaps_best_fit(const gaps_t *gaps, size_t size);

span_t gaps_largest(const gaps_t *gaps);

void gaps_clear(gaps_t *gaps);

#endif
