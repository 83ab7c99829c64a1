#include "why.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "causes.h"
#include "findings.h"
#include "losses.h"
#include "quote.h"
#include "speed.h"

#define NEXT_LINE "\n        "

static double percent(uint64_t part, uint64_t whole)
{
    return whole != 0 ? 100.0 * (double)part / (double)whole : 0;
}

/* ---- One finding, for both text and JSON ---- */

typedef struct {
    cause_t cause;
    const char *path; /* `path` and `line` give the example request; `path` may be NULL */
    uint32_t line;
    char *instance, *advice;
} wording_t;

static wording_t speed_wording(const evaluation_t *e, const char *between)
{
    const slowness_t slowness = speed_cause(&e->profile);
    const constants_t course = evaluation_constants(e);
    wording_t wording = {.cause = {"speed", slowness.meaning},
                         .advice = must_copy(slowness.advice)};
    text_t text;
    FILE *const out = text_open(&text);
    if (slowness.cost != NULL) {
        wording.path = e->traces.paths.items[slowness.cost->worst_trace];
        wording.line = slowness.cost->worst_line;
        fprintf(out, "this request made %" PRIu64 " heap accesses.", slowness.cost->worst);
        speed_print_counts(out, &e->profile, between);
        fputs(between, out);
    }
    fprintf(out, "The speed is %.0f Kops, and full points need %.0f.", losses_totals(e).speed / 1e3,
            course.max_speed * (course.relative ? e->course.reference : 1) / 1e3);
    wording.instance = text_close(&text);
    return wording;
}

static bool free_does_nothing(const profile_t *profile)
{
    return profile->costs[OP_FREE].calls != 0 && profile->costs[OP_FREE].accesses == 0;
}

static wording_t waste_wording(const evaluation_t *e, const loss_t *loss, const char *between)
{
    const waste_t *const waste = losses_waste(e, loss->trace);
    text_t instance;
    text_t advice;
    findings_print_instance(text_open(&instance), waste, loss->kind, between);
    if (loss->kind == WASTE_NO_REUSE && free_does_nothing(&e->profile))
        fprintf(instance.out, "%smm_free does nothing to the heap: it never read or wrote it.",
                between);
    causes_print_advice(text_open(&advice), waste, loss->kind, between);
    return (wording_t){*causes_get(loss->kind), e->traces.paths.items[loss->trace],
                       waste->findings[loss->kind].request.line, text_close(&instance),
                       text_close(&advice)};
}

/* `between` goes between sentences. */
static wording_t wording_of(const evaluation_t *e, const loss_t *loss, const char *between)
{
    return loss->is_speed ? speed_wording(e, between) : waste_wording(e, loss, between);
}

static void wording_free(wording_t *wording)
{
    free(wording->instance);
    free(wording->advice);
}

/* ---- Text ---- */

/* Includes the two spaces before the column. */
static int column_width(waste_kind_t kind)
{
    return 2 + (int)strlen(causes_get(kind)->name);
}

static void print_heap(const waste_t *waste, const char *path, const loss_t *ranked, size_t count)
{
    printf("%12" PRIu64 " %7.1f%%", waste->heap_bytes,
           percent(waste->peak_bytes, waste->heap_bytes));
    for (const loss_t *loss = ranked; loss < ranked + count; loss++)
        if (!loss->is_speed)
            printf("%*.1f%%", column_width(loss->kind) - 1, losses_share(waste, loss->kind));
    printf("  %s\n", path_name(path));
}

/* A row for each trace, and a column for each cause of waste. */
static void print_heaps(const evaluation_t *e, const loss_t *ranked, size_t count)
{
    fputs("\nWhere the bytes of each heap went:\n       bytes  payload", stdout);
    for (const loss_t *loss = ranked; loss < ranked + count; loss++)
        if (!loss->is_speed)
            printf("%*s", column_width(loss->kind), causes_get(loss->kind)->name);
    puts("  name");
    for (size_t i = 0; i < evaluation_outcome_count(e); i++)
        if (losses_waste(e, i) != NULL)
            print_heap(losses_waste(e, i), e->traces.paths.items[i], ranked, count);
}

static void print_findings(const evaluation_t *e, const loss_t *ranked, size_t count)
{
    while (count != 0 && ranked[count - 1].points < MIN_POINTS)
        count--;
    puts(count != 0 ? "\nPoints of the score lost, and why:" : "\nNo points are lost.");
    for (const loss_t *loss = ranked; loss < ranked + count; loss++) {
        wording_t wording = wording_of(e, loss, NEXT_LINE);
        printf("%6.1f  %s: %s" NEXT_LINE, loss->points, wording.cause.name, wording.cause.meaning);
        if (wording.path != NULL)
            printf("%s:%" PRIu32 ": ", wording.path, wording.line);
        printf("%s" NEXT_LINE "%s\n", wording.instance, wording.advice);
        wording_free(&wording);
    }
}

static void print_accesses(const evaluation_t *e, size_t studied)
{
    const profile_t *const profile = &e->profile;
    if (profile->traces < studied)
        printf("\nHeap accesses were counted on %" PRIu32 " of %zu traces: %s.\n", profile->traces,
               studied,
               profile->out_of_time ? "the time limit for counting was reached"
               : profile->built
                   ? "the other traces failed in the instrumented build, which is not optimised"
                   : "the compiler could not make the instrumented build");
    if (profile->traces == 0)
        return;
    puts("\nHeap accesses in each call:\ncall          calls       mean      worst  worst request");
    uint64_t accesses = 0;
    for (size_t kind = 0; kind < CALL_KINDS; kind++) {
        const cost_t *const cost = &profile->costs[kind];
        accesses += cost->accesses;
        if (cost->calls != 0)
            printf("%-8s %10" PRIu64 " %10.1f %10" PRIu64 "  %s:%" PRIu32 "\n",
                   speed_call_name(kind), cost->calls, speed_mean(cost, cost->accesses),
                   cost->worst, e->traces.paths.items[cost->worst_trace], cost->worst_line);
    }
    for (size_t i = 0; i < BUSIEST && profile->busiest[i].accesses != 0; i++) {
        const symbol_t *const symbol = &profile->busiest[i].function;
        printf("%7.1f%% of them in %s (%s:%" PRIu32 ")\n",
               percent(profile->busiest[i].accesses, accesses), symbol->function, symbol->file,
               symbol->line);
    }
}

void why_print(const evaluation_t *e)
{
    const size_t studied = losses_count_studied(e);
    if (studied == 0) {
        puts("\n--why needs at least one trace on which no bug is found.");
        return;
    }
    loss_t ranked[MAX_LOSSES];
    const size_t count = losses_rank(e, ranked);
    print_heaps(e, ranked, count);
    print_findings(e, ranked, count);
    print_accesses(e, studied);
}

/* ---- JSON ---- */

static void print_member(FILE *out, const char *before, const char *key, const char *value)
{
    fprintf(out, "%s\"%s\": ", before, key);
    quote_json(out, value);
}

static void begin_item(FILE *out, size_t index, const char *key, const char *value)
{
    print_member(out, index == 0 ? "\n    {" : ",\n    {", key, value);
}

static void print_findings_json(FILE *out, const evaluation_t *e)
{
    loss_t ranked[MAX_LOSSES];
    const size_t count = losses_rank(e, ranked);
    for (size_t i = 0; i < count; i++) {
        wording_t wording = wording_of(e, &ranked[i], "\n");
        begin_item(out, i, "kind", wording.cause.name);
        fprintf(out, ", \"points\": %.3f, \"score_points\": %.3f", ranked[i].utilization,
                ranked[i].points);
        print_member(out, ", ", "trace", wording.path);
        if (wording.path != NULL)
            fprintf(out, ", \"line\": %" PRIu32, wording.line);
        else
            fputs(", \"line\": null", out);
        print_member(out, ", ", "instance", wording.instance);
        print_member(out, ", ", "advice", wording.advice);
        fputc('}', out);
        wording_free(&wording);
    }
}

static void print_wasted_json(FILE *out, const waste_t *waste)
{
    for (waste_kind_t kind = 0; kind < WASTE_KINDS; kind++)
        fprintf(out, "%s\"%s\": %" PRIu64, kind == 0 ? ", \"wasted\": {" : ", ",
                causes_get(kind)->name, waste->findings[kind].bytes);
    fputc('}', out);
}

static void print_heaps_json(FILE *out, const evaluation_t *e)
{
    for (size_t i = 0, printed = 0; i < evaluation_outcome_count(e); i++) {
        const waste_t *const waste = losses_waste(e, i);
        if (waste == NULL)
            continue;
        begin_item(out, printed++, "trace", e->traces.paths.items[i]);
        fprintf(out,
                ", \"payload\": %" PRIu64 ", \"overhead\": %" PRIu64 ", \"free\": %" PRIu64
                ", \"top\": %" PRIu64,
                waste->split.payload, waste->split.overhead, waste->split.between,
                waste->split.top);
        print_wasted_json(out, waste);
        fputc('}', out);
    }
}

static void print_accesses_json(FILE *out, const evaluation_t *e)
{
    for (size_t kind = 0, printed = 0; kind < CALL_KINDS; kind++) {
        const cost_t *const cost = &e->profile.costs[kind];
        if (cost->calls == 0)
            continue;
        begin_item(out, printed++, "call", speed_call_name(kind));
        fprintf(out, ", \"calls\": %" PRIu64 ", \"mean\": %.3f, \"worst\": %" PRIu64, cost->calls,
                speed_mean(cost, cost->accesses), cost->worst);
        print_member(out, ", ", "trace", e->traces.paths.items[cost->worst_trace]);
        fprintf(out, ", \"line\": %" PRIu32 ", \"visited\": %.3f, \"live\": %.3f}",
                cost->worst_line, speed_mean(cost, e->profile.work[kind].visits),
                speed_mean(cost, e->profile.work[kind].live));
    }
}

void why_print_json(FILE *out, const evaluation_t *e)
{
    fputs(",\n  \"findings\": [", out);
    print_findings_json(out, e);
    fputs("\n  ],\n  \"heaps\": [", out);
    print_heaps_json(out, e);
    fputs("\n  ],\n  \"accesses\": [", out);
    print_accesses_json(out, e);
    fputs("\n  ],\n  \"functions\": [", out);
    for (size_t i = 0; i < BUSIEST && e->profile.busiest[i].accesses != 0; i++) {
        begin_item(out, i, "function", e->profile.busiest[i].function.function);
        fprintf(out, ", \"accesses\": %" PRIu64 "}", e->profile.busiest[i].accesses);
    }
    fputs("\n  ]", out);
}
