#include "score.h"

#include <math.h>

static bool counts_for(const measurement_t *one, weight_t part, bool weighted)
{
    return !weighted || one->weight == WEIGHT_BOTH || one->weight == part;
}

/* Whether the traces' weights apply to this part of the score. If no trace counts for the part, for
 * example when one trace is run alone, then all traces count, because a score of 0 would be
 * useless. */
static bool is_weighted(const constants_t *course, const measurement_t *all, size_t count,
                        weight_t part)
{
    for (size_t i = 0; i < count; i++)
        if (counts_for(&all[i], part, true))
            return course->weighted;
    return false;
}

totals_t score_totals(const constants_t *course, const measurement_t *all, size_t count)
{
    const bool space_weighted = is_weighted(course, all, count, WEIGHT_SPACE);
    const bool speed_weighted = is_weighted(course, all, count, WEIGHT_SPEED);
    totals_t totals = {0};
    double for_space = 0;
    double for_speed = 0;
    double request_seconds = 0; /* the sum of each trace's time for one request */
    double log_speeds = 0;
    for (const measurement_t *one = all; one < all + count; one++) {
        if (counts_for(one, WEIGHT_SPACE, space_weighted)) {
            for_space++;
            totals.util += one->util;
        }
        if (counts_for(one, WEIGHT_SPEED, speed_weighted)) {
            for_speed++;
            totals.requests += one->requests;
            totals.seconds += one->seconds;
            request_seconds += one->seconds / (double)one->requests;
            log_speeds += log((double)one->requests / one->seconds);
        }
    }
    totals.util /= for_space;
    totals.speed = course->mean == MEAN_HARMONIC    ? for_speed / request_seconds
                   : course->mean == MEAN_GEOMETRIC ? exp(log_speeds / for_speed)
                                                    : (double)totals.requests / totals.seconds;
    return totals;
}

static double ramp(double x, double low, double high)
{
    return x >= high ? 1 : x <= low ? 0 : (x - low) / (high - low);
}

/* `speed` is the fraction of the points for speed that was earned. */
static points_t combine(const constants_t *course, double util, double speed)
{
    const double space = ramp(util, course->min_space, course->max_space);
    if (util < course->required_space)
        return (points_t){0};
    points_t points = {course->out_of * (course->lesser ? 1 : course->util_weight) * space,
                       course->out_of * (course->lesser ? 1 : 1 - course->util_weight) * speed, 0};
    points.total = course->lesser ? fmin(points.util, points.speed) : points.util + points.speed;
    return points;
}

points_t score_points(const constants_t *course, totals_t totals, double reference)
{
    const double unit = course->relative ? reference : 1;
    points_t points =
        combine(course, totals.util,
                ramp(totals.speed, unit * course->min_speed, unit * course->max_speed));
    if (points.total < course->threshold || totals.speed < unit * course->required_speed)
        points.total = 0;
    return points;
}

points_t score_points_against(const constants_t *course, totals_t totals, double speed)
{
    return combine(course, totals.util, ramp(totals.speed, 0, speed));
}
