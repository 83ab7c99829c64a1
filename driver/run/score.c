#include "score.h"

double score_util(const outcome_t *outcome)
{
    return outcome->heap_bytes == 0 ? 0 : (double)outcome->peak_bytes / (double)outcome->heap_bytes;
}

static double ramp(double x, double low, double high)
{
    return x >= high ? 1 : x <= low ? 0 : (x - low) / (high - low);
}

typedef struct {
    const outcome_t *first, *end;
    bool weighted;
} outcomes_t;

static bool counts_for(outcomes_t all, const outcome_t *outcome, weight_t part)
{
    return outcome->kind == OUTCOME_VALID &&
           (!all.weighted || outcome->weight == WEIGHT_BOTH || outcome->weight == part);
}

static size_t count_for(outcomes_t all, weight_t part)
{
    size_t count = 0;
    for (const outcome_t *outcome = all.first; outcome < all.end; outcome++)
        count += counts_for(all, outcome, part);
    return count;
}

/* Where no trace has weight, as when one is run alone, they all count: 0 would tell nothing. */
static outcomes_t weigh(outcomes_t all, weight_t part)
{
    all.weighted = all.weighted && count_for(all, part) != 0;
    return all;
}

static double mean_util(outcomes_t all)
{
    double sum = 0;
    for (const outcome_t *outcome = all.first; outcome < all.end; outcome++)
        if (counts_for(all, outcome, WEIGHT_SPACE))
            sum += score_util(outcome);
    return sum / (double)count_for(all, WEIGHT_SPACE);
}

static void find_speeds(outcomes_t all, bool harmonic, score_t *score)
{
    const double count = (double)count_for(all, WEIGHT_SPEED);
    double mean_cost[MAX_ALLOCATORS] = {0};
    for (const outcome_t *outcome = all.first; outcome < all.end; outcome++) {
        if (!counts_for(all, outcome, WEIGHT_SPEED))
            continue;
        score->requests += outcome->requests;
        for (size_t who = 0; who < MAX_ALLOCATORS; who++) {
            score->seconds[who] += outcome->seconds[who];
            mean_cost[who] += outcome->seconds[who] / (double)outcome->requests / count;
        }
    }
    for (size_t who = 0; who < MAX_ALLOCATORS; who++)
        if (score->seconds[who] != 0)
            score->speed[who] =
                harmonic ? 1 / mean_cost[who] : (double)score->requests / score->seconds[who];
}

static void give_points(const constants_t *course, score_t *score)
{
    const double unit = course->relative ? score->speed[LIBC] : 1;
    const double space = ramp(score->util, course->min_space, course->max_space);
    const double speed = ramp(score->speed[MM], unit * course->min_speed, unit * course->max_speed);
    const double space_share = course->lesser ? 100 : 100 * course->util_weight;
    const double speed_share = course->lesser ? 100 : 100 - space_share;
    score->util_points = space_share * space;
    score->thru_points = speed_share * speed;
    score->libc_thru_points = speed_share * ramp(score->speed[MM], 0, score->speed[LIBC]);
    const double util = score->util_points;
    if (course->lesser) {
        score->points = util < score->thru_points ? util : score->thru_points;
        score->libc_points = util < score->libc_thru_points ? util : score->libc_thru_points;
    } else {
        score->points = util + score->thru_points;
        score->libc_points = util + score->libc_thru_points;
    }
}

score_t score_outcomes(const constants_t *course, const outcome_t *outcomes, size_t count)
{
    score_t score = {0};
    if (count == 0)
        return score;
    const outcomes_t all = {outcomes, outcomes + count, course->weighted};
    for (const outcome_t *outcome = all.first; outcome < all.end; outcome++) {
        score.valid += outcome->kind == OUTCOME_VALID;
        score.refused += outcome->kind == OUTCOME_REFUSED;
        score.errors += outcome->kind == OUTCOME_FAILED || outcome->kind == OUTCOME_REFUSED;
    }
    if (score.errors != 0 || score.valid == 0)
        return score;
    score.util = mean_util(weigh(all, WEIGHT_SPACE));
    find_speeds(weigh(all, WEIGHT_SPEED), course->harmonic, &score);
    if (score.util >= course->required_space)
        give_points(course, &score);
    return score;
}
