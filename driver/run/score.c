#include "score.h"

#include "config.h"

double score_util(const outcome_t *outcome)
{
    return outcome->heap_bytes == 0 ? 0 : (double)outcome->peak_bytes / (double)outcome->heap_bytes;
}

static double speed_points(double ratio)
{
    return 100 * (1 - UTIL_WEIGHT) * (ratio < 1 ? ratio : 1);
}

score_t score_outcomes(const outcome_t *outcomes, size_t count)
{
    score_t score = {0};
    for (const outcome_t *outcome = outcomes; outcome < outcomes + count; outcome++) {
        score.valid += outcome->error == NULL;
        score.errors += outcome->error != NULL;
        score.refused += outcome->refused;
        score.requests += outcome->requests;
        score.util += score_util(outcome) / (double)count;
        for (size_t who = 0; who < MAX_ALLOCATORS; who++)
            score.seconds[who] += outcome->seconds[who];
    }
    if (score.errors == 0) {
        score.util_points = 100 * UTIL_WEIGHT * score.util;
        score.thru_points =
            speed_points((double)score.requests / score.seconds[MM] / AVG_LIBC_THRUPUT);
        score.libc_points = speed_points(score.seconds[LIBC] / score.seconds[MM]);
    }
    return score;
}
