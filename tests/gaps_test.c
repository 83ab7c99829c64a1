/* The model of free space, against an array that has a flag for each byte. */
#include <string.h>

#include "check.h"
#include "driver/analyze/gaps.h"
#include "tools/tracegen/rng.h"

enum { BYTES = 300, STEPS = 5000 };

static span_t run_at(const bool *is_free, size_t offset)
{
    span_t run = {offset, offset};
    while (run.end < BYTES && is_free[run.end])
        run.end++;
    while (run.start > 0 && is_free[run.start - 1])
        run.start--;
    return is_free[offset] ? run : (span_t){0, 0};
}

static bool same(span_t a, span_t b)
{
    return a.start == b.start && a.end == b.end;
}

static void compare(const gaps_t *gaps, const bool *is_free, size_t wanted)
{
    span_t best = {0, 0};
    size_t bytes = 0;
    size_t largest = 0;
    for (size_t offset = 0; offset < BYTES; offset++) {
        const span_t run = run_at(is_free, offset);
        CHECK(same(gaps_at(gaps, offset), run));
        bytes += is_free[offset];
        largest = span_size(run) > largest ? span_size(run) : largest;
        if (span_size(run) >= wanted && (span_size(best) == 0 || span_size(run) < span_size(best)))
            best = run;
    }
    CHECK(gaps->bytes == bytes);
    CHECK(span_size(gaps_largest(gaps)) == largest);
    CHECK(same(gaps_best_fit(gaps, wanted), best));
}

static void gaps_follow_their_bytes(void)
{
    rng_t rng = rng_seeded(1);
    gaps_t gaps = {.coalesces = {true, true}};
    bool is_free[BYTES] = {false};
    for (size_t step = 0; step < STEPS; step++) {
        const size_t start = rng_below(&rng, BYTES - 30);
        const span_t span = {start, start + rng_below(&rng, 31)};
        const bool freed = rng_below(&rng, 2) == 0;
        (freed ? gaps_add : gaps_take)(&gaps, span);
        memset(is_free + span.start, freed, span_size(span));
        compare(&gaps, is_free, rng_between(&rng, 1, 40));
    }
    gaps_clear(&gaps);
}

static void only_the_chosen_side_is_coalesced(void)
{
    for (int before = 0; before <= 1; before++) {
        gaps_t gaps = {.coalesces = {before, !before}};
        gaps_add(&gaps, (span_t){0, 10});
        gaps_add(&gaps, (span_t){20, 30});
        gaps_add(&gaps, (span_t){10, 20});
        CHECK(same(gaps_at(&gaps, 15), before ? (span_t){0, 20} : (span_t){10, 30}));
        gaps_clear(&gaps);
    }
}

int main(void)
{
    RUN(gaps_follow_their_bytes);
    RUN(only_the_chosen_side_is_coalesced);
}
