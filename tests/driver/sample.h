/* An evaluation with round figures, for the suites that test reports.
 *
 *     trace     requests   peak / heap   Kops: mm   libc   peer
 *     one.rep       1000     300 / 400        100    500    200
 *     two.rep       3000     100 / 400        400   2000    800
 *
 * Utilization is 50%, and the speed 4000 / 0.0175 s, or 228.6 Kops. That earns 30 + 15.2 points. */
#ifndef TESTS_SAMPLE_H
#define TESTS_SAMPLE_H

#include "driver/evaluate/evaluation.h"
#include "expect.h"

static char *sample_paths[] = {"set/one.rep", "set/two.rep", NULL};
static char *sample_argv[] = {"elsewhere/mdriver", NULL};
static char *sample_peers[] = {"lib/libpeer.so", NULL};
static char *sample_violations[] = {"first violation", "second violation", NULL};

__attribute__((unused)) static options_t options = {
    .argv = sample_argv, .peers = {sample_peers, 1}, .skip_team = true};

static outcome_t outcomes[] = {
    {.remark.weight = WEIGHT_BOTH,
     .requests = 1000,
     .peak_bytes = 300,
     .heap_bytes = 400,
     .seconds = {0.01, 0.002, 0.005}},
    {.remark.weight = WEIGHT_BOTH,
     .requests = 3000,
     .peak_bytes = 100,
     .heap_bytes = 400,
     .seconds = {0.0075, 0.0015, 0.00375}},
};

static evaluation_t e = {
    .source = {.name = "lab", .file = "lab/mm.c", .path = "lab/mm.c", .beside = "lab"},
    .course.constants =
        {.alignment = 16, .util_weight = 0.6, .max_space = 1, .max_speed = 600e3, .out_of = 100},
    .traces.paths = {sample_paths, 2},
    .bits = NATIVE_BITS,
    .rules_checked = true,
    .timed = 3,
    .outcomes = outcomes,
};

static inline void sample_breaks_rules(void)
{
    e.violations = (list_t){sample_violations, 2};
}

/* The trace fails at "a 5 24" on line 9, with a heap of 400 bytes at 0x10000000. */
static inline result_t *sample_fails(size_t trace, fault_kind_t kind)
{
    result_t *const result = &outcomes[trace].result;
    outcomes[trace].kind = OUTCOME_FAILED;
    *result = (result_t){.at.activity = IN_REQUEST,
                         .request = {OP_MALLOC, .line = 9, .id = 5, .size = 24},
                         .fault.kind = kind,
                         .heap_start = 0x10000000,
                         .heap_limit = 3 << 20,
                         .heap_now = 400};
    return result;
}

#endif
