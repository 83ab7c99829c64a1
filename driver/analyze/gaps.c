#include "gaps.h"

#include <stdint.h>

static void insert(gaps_t *gaps, span_t gap)
{
    if (gap.start >= gap.end)
        return;
    ordered_add(&gaps->by_start, (entry_t){gap.start, gap.end});
    ordered_add(&gaps->by_size, (entry_t){span_size(gap), gap.start});
    gaps->bytes += span_size(gap);
    gaps->count++;
}

static void erase(gaps_t *gaps, span_t gap)
{
    ordered_remove(&gaps->by_start, (entry_t){gap.start, gap.end});
    ordered_remove(&gaps->by_size, (entry_t){span_size(gap), gap.start});
    gaps->bytes -= span_size(gap);
    gaps->count--;
}

/* The last gap that starts below `offset`. */
static span_t last_below(const gaps_t *gaps, size_t offset)
{
    const entry_t *const entry = ordered_around(&gaps->by_start, offset).below;
    return entry != NULL ? (span_t){entry->key, entry->tie} : (span_t){0, 0};
}

static span_t span_by_size(const entry_t *entry)
{
    return entry != NULL ? (span_t){entry->tie, entry->tie + entry->key} : (span_t){0, 0};
}

void gaps_add(gaps_t *gaps, span_t span)
{
    if (span.start >= span.end)
        return;
    gaps_take(gaps, span);
    const span_t before = gaps_at(gaps, span.start - 1);
    const span_t after = gaps_at(gaps, span.end);
    if (gaps->coalesces.before && span_size(before) != 0) {
        erase(gaps, before);
        span.start = before.start;
    }
    if (gaps->coalesces.after && span_size(after) != 0) {
        erase(gaps, after);
        span.end = after.end;
    }
    insert(gaps, span);
}

void gaps_take(gaps_t *gaps, span_t span)
{
    while (span.start < span.end) {
        const span_t gap = last_below(gaps, span.end);
        if (gap.end <= span.start)
            return;
        erase(gaps, gap);
        insert(gaps, (span_t){gap.start, span.start});
        insert(gaps, (span_t){span.end, gap.end});
        span.end = gap.start;
    }
}

span_t gaps_at(const gaps_t *gaps, size_t offset)
{
    const span_t gap = last_below(gaps, offset + 1);
    return offset < gap.end ? gap : (span_t){0, 0};
}

span_t gaps_best_fit(const gaps_t *gaps, size_t size)
{
    return span_by_size(ordered_around(&gaps->by_size, size).from);
}

span_t gaps_largest(const gaps_t *gaps)
{
    return span_by_size(ordered_around(&gaps->by_size, SIZE_MAX).below);
}

void gaps_clear(gaps_t *gaps)
{
    ordered_clear(&gaps->by_start);
    ordered_clear(&gaps->by_size);
    gaps->bytes = gaps->count = 0;
}
