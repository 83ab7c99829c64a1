/* Tests each kind of score formula on fixed inputs, against constants worked out from the
 * formulas. */
#include <math.h>

#include "check.h"
#include "driver/course/score.h"

static const constants_t CONSTANT = {
    .out_of = 100, .util_weight = 0.6, .max_space = 1, .max_speed = 600e3};

#define RAMP_FIELDS                                                                                \
    .out_of = 100, .util_weight = 0.6, .min_space = 0.7, .max_space = 0.9, .weighted = true
static const constants_t RAMPS = {RAMP_FIELDS, .min_speed = 4e6, .max_speed = 14e6};
static const constants_t LESSER = {RAMP_FIELDS, .min_speed = 4e6, .max_speed = 14e6,
                                   .lesser = true};
static const constants_t RATIOS = {RAMP_FIELDS,      .min_speed = 0.5,      .max_speed = 0.9,
                                   .relative = true, .mean = MEAN_HARMONIC, .required_space = 0.72};

static bool equal(double a, double b)
{
    return fabs(a - b) <= 1e-9 * fmax(1, fabs(b));
}

static bool same_points(points_t a, points_t b)
{
    return equal(a.util, b.util) && equal(a.speed, b.speed) && equal(a.total, b.total);
}

static void each_formula_gives_its_points(void)
{
    static const struct {
        const constants_t *course;
        double util, speed, reference;
        points_t points;
    } CASES[] = {
        {&CONSTANT, 0.75, 150e3, 9e9, {45, 10, 55}}, {&CONSTANT, 1.00, 600e3, 1, {60, 40, 100}},
        {&CONSTANT, 0.50, 9e9, 1, {30, 40, 70}},     {&CONSTANT, 0.00, 0, 1, {0, 0, 0}},
        {&RAMPS, 0.75, 9e6, 2, {15, 20, 35}},        {&RAMPS, 0.60, 3e6, 2, {0, 0, 0}},
        {&RAMPS, 0.95, 15e6, 2, {60, 40, 100}},      {&LESSER, 0.75, 9e6, 2, {25, 50, 25}},
        {&LESSER, 0.86, 5e6, 2, {80, 10, 10}},       {&RATIOS, 0.80, 6e6, 10e6, {30, 10, 40}},
        {&RATIOS, 0.80, 6e6, 7.5e6, {30, 30, 60}},   {&RATIOS, 0.80, 6e6, 20e6, {30, 0, 30}},
        {&RATIOS, 0.72, 6e6, 1e6, {6, 40, 46}},      {&RATIOS, 0.71, 6e6, 1e6, {0, 0, 0}},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const totals_t totals = {.util = CASES[i].util, .speed = CASES[i].speed};
        if (!same_points(score_points(CASES[i].course, totals, CASES[i].reference),
                         CASES[i].points))
            check_failed("case", (int)i, "has other points");
    }
}

static void another_speed_may_earn_full_marks(void)
{
    const totals_t totals = {.util = 0.75, .speed = 5e6};
    CHECK(same_points(score_points_against(&CONSTANT, totals, 20e6), (points_t){45, 10, 55}));
    CHECK(same_points(score_points_against(&CONSTANT, totals, 4e6), (points_t){45, 40, 85}));
    CHECK(same_points(score_points_against(&RATIOS, totals, 10e6), (points_t){15, 20, 35}));
    CHECK(same_points(score_points_against(&LESSER, totals, 50e6), (points_t){25, 10, 10}));
}

static const measurement_t TRACES[] = {
    {WEIGHT_BOTH, 1000, 0.9, 1},
    {WEIGHT_SPACE, 2000, 0.5, 2},
    {WEIGHT_SPEED, 12000, 0.3, 3},
    {WEIGHT_NONE, 5000, 0.1, 4},
};

static bool totals_are(totals_t totals, double util, uint64_t requests, double seconds,
                       double speed)
{
    return equal(totals.util, util) && totals.requests == requests &&
           equal(totals.seconds, seconds) && equal(totals.speed, speed);
}

static void totals_follow_the_weights_and_the_mean(void)
{
    CHECK(totals_are(score_totals(&CONSTANT, TRACES, 4), 0.45, 20000, 10, 2000));
    CHECK(totals_are(score_totals(&RAMPS, TRACES, 4), 0.7, 13000, 4, 3250));
    CHECK(totals_are(score_totals(&RATIOS, TRACES, 4), 0.7, 13000, 4, 1600)); /* of 1000 and 4000 */
}

static void all_count_for_a_part_that_no_trace_has_weight_for(void)
{
    CHECK(totals_are(score_totals(&RAMPS, TRACES + 2, 2), 0.2, 12000, 3, 4000));
    CHECK(totals_are(score_totals(&RAMPS, TRACES + 3, 1), 0.1, 5000, 4, 1250));
}

int main(void)
{
    RUN(each_formula_gives_its_points);
    RUN(another_speed_may_earn_full_marks);
    RUN(totals_follow_the_weights_and_the_mean);
    RUN(all_count_for_a_part_that_no_trace_has_weight_for);
}
