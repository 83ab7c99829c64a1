#include "speed.h"

enum {
    COPIES_PER_ACCESS = 8, /* a copy moves a 64-byte cache line in about the time of one access */
    MANY_ACCESSES = 50,    /* a call with no long loop makes fewer accesses than this */
    MAX_PER_VISIT = 8,     /* accesses that a walk over the heap makes for each allocated block */
};

typedef enum { SLOW_ELSEWHERE, SLOW_COPIES, SLOW_WALK, SLOW_LISTS } slow_kind_t;

const char *speed_call_name(size_t kind)
{
    static const char *const NAMES[CALL_KINDS] = {
        [OP_MALLOC] = "malloc", [OP_FREE] = "free", [OP_REALLOC] = "realloc"};
    return NAMES[kind];
}

double speed_mean(const cost_t *cost, wide_t sum)
{
    return (double)sum / (double)cost->calls;
}

static wide_t single_accesses(const profile_t *profile, size_t call)
{
    return profile->costs[call].accesses - profile->work[call].copying;
}

static wide_t effort(const profile_t *profile, size_t call)
{
    return single_accesses(profile, call) + profile->work[call].copying / COPIES_PER_ACCESS;
}

static size_t busiest_call(const profile_t *profile)
{
    size_t busiest = 0;
    for (size_t call = 0; call < CALL_KINDS; call++)
        if (profile->costs[busiest].calls == 0 || effort(profile, call) > effort(profile, busiest))
            busiest = call;
    return busiest;
}

static slow_kind_t kind_of(const profile_t *profile, size_t call)
{
    const wide_t singles = single_accesses(profile, call);
    if (effort(profile, call) < MANY_ACCESSES * profile->costs[call].calls)
        return SLOW_ELSEWHERE;
    if (2 * singles < effort(profile, call))
        return SLOW_COPIES;
    return MAX_PER_VISIT * profile->work[call].visits >= singles ? SLOW_WALK : SLOW_LISTS;
}

static slowness_t describe(slow_kind_t kind, size_t call)
{
    if (kind == SLOW_ELSEWHERE)
        return (slowness_t){.meaning = "the calls are slow, although they make few heap accesses",
                            .advice = "Look for other work in each call, such as printing, or a "
                                      "loop over a global array."};
    if (kind == SLOW_COPIES)
        return (slowness_t){.meaning = "the calls copy or fill many bytes",
                            .advice =
                                call == OP_REALLOC
                                    ? "Resize a block in place when that is possible, and copy "
                                      "only its payload when not."
                                    : "Do not copy or clear the payload in mm_malloc or mm_free."};
    if (kind == SLOW_WALK)
        return (slowness_t){.meaning = "the calls walk over the heap, allocated blocks included",
                            .advice = call == OP_FREE
                                          ? "Find a block's neighbours from their headers and "
                                            "footers, and do not call the heap checker."
                                          : "Search a list of only the free blocks (an explicit "
                                            "free list), and do not call the heap checker."};
    return (slowness_t){
        .meaning = "the calls make many heap accesses, mostly not to allocated blocks",
        .advice = call == OP_FREE ? "Put a freed block at the front of a doubly linked list, so "
                                    "that mm_free needs no search."
                                  : "Keep a free list for each range of sizes (segregated lists), "
                                    "and skip the lists that are too small."};
}

slowness_t speed_cause(const profile_t *profile)
{
    const size_t call = busiest_call(profile);
    if (profile->costs[call].calls == 0)
        return (slowness_t){.meaning =
                                "the calls are slow, and their heap accesses were not counted",
                            .advice = "Use a profiler to find where the time goes."};
    slowness_t cause = describe(kind_of(profile, call), call);
    cause.cost = &profile->costs[call];
    return cause;
}

void speed_print_counts(FILE *out, const profile_t *profile, const char *between)
{
    const size_t call = busiest_call(profile);
    const cost_t *const cost = &profile->costs[call];
    const work_t *const work = &profile->work[call];
    if (cost->calls == 0)
        return;
    fprintf(out, "%sOn average, each %s made %.0f heap accesses", between, speed_call_name(call),
            speed_mean(cost, cost->accesses));
    if (kind_of(profile, call) == SLOW_COPIES)
        fprintf(out, ", and %.0f of them were to copy or fill", speed_mean(cost, work->copying));
    if (kind_of(profile, call) == SLOW_WALK)
        fprintf(out, ", and visited %.0f allocated blocks; the heap held %.0f",
                speed_mean(cost, work->visits), speed_mean(cost, work->live));
    fputc('.', out);
}
