#include "why.h"

#include <inttypes.h>
#include <stdlib.h>

#include "findings.h"
#include "quote.h"

static const double LEAST_POINTS = 0.05; /* a finding that would print as 0.0 is left out */
static const char *const CALLS[CALL_KINDS] = {
    [OP_MALLOC] = "malloc", [OP_FREE] = "free", [OP_REALLOC] = "realloc"};

/* A cause of waste, over all the traces. */
typedef struct {
    waste_kind_t kind;
    double points;        /* the mean */
    const waste_t *waste; /* of the trace on which it cost most, */
    const char *path;     /* and its file */
} total_t;

/* Only traces that pass are studied. */
static const waste_t *waste_of(const evaluation_t *e, size_t trace)
{
    const outcome_t *const outcome = &e->outcomes[trace];
    return outcome->kind == OUTCOME_VALID && !outcome_is_latent(outcome) ? outcome->waste : NULL;
}

static size_t count_studied(const evaluation_t *e)
{
    size_t count = 0;
    for (size_t i = 0; i < evaluation_outcome_count(e); i++)
        count += waste_of(e, i) != NULL;
    return count;
}

static double percent(uint64_t part, uint64_t whole)
{
    return whole != 0 ? 100.0 * (double)part / (double)whole : 0;
}

static double mean_of(const cost_t *cost)
{
    return (double)cost->accesses / (double)cost->calls;
}

/* ---- Ranking ---- */

static total_t total_of(const evaluation_t *e, waste_kind_t kind)
{
    const double traces = (double)count_studied(e);
    total_t total = {.kind = kind};
    double worst = 0;
    for (size_t i = 0; i < evaluation_outcome_count(e); i++) {
        const waste_t *const waste = waste_of(e, i);
        if (waste == NULL)
            continue;
        const double points = percent(waste->findings[kind].bytes, waste->heap_bytes);
        total.points += points / traces;
        if (points > worst) {
            worst = points;
            total.waste = waste;
            total.path = e->traces.paths.items[i];
        }
    }
    return total;
}

static int costliest_first(const void *left, const void *right)
{
    const total_t *const a = left;
    const total_t *const b = right;
    return a->points != b->points ? (a->points < b->points) - (a->points > b->points)
                                  : order_of(a->kind, b->kind);
}

/* Gives the findings that are worth a line. */
static size_t rank(const evaluation_t *e, total_t ranked[WASTE_KINDS])
{
    size_t count = 0;
    for (waste_kind_t kind = 0; kind < WASTE_KINDS; kind++) {
        ranked[count] = total_of(e, kind);
        count += ranked[count].points >= LEAST_POINTS;
    }
    qsort(ranked, count, sizeof *ranked, costliest_first);
    return count;
}

/* ---- Text ---- */

static void print_heaps(const evaluation_t *e)
{
    puts("\nEach heap at its largest:\n       bytes  payload  overhead  free between  unused top  "
         "name");
    for (size_t i = 0; i < evaluation_outcome_count(e); i++) {
        const waste_t *const waste = waste_of(e, i);
        if (waste == NULL)
            continue;
        const wide_t bytes = waste->heap_bytes;
        printf("%12" PRIu64 " %7.1f%% %8.1f%% %12.1f%% %10.1f%%  %s\n", bytes,
               percent(waste->split.payload, bytes), percent(waste->split.overhead, bytes),
               percent(waste->split.between, bytes), percent(waste->split.top, bytes),
               path_name(e->traces.paths.items[i]));
    }
}

static void print_findings(const evaluation_t *e)
{
    total_t ranked[WASTE_KINDS];
    const size_t count = rank(e, ranked);
    puts(count != 0 ? "\nPoints of utilization lost, and why:" : "\nNo utilization is lost.");
    for (const total_t *total = ranked; total < ranked + count; total++) {
        const cause_t *const cause = findings_cause(total->kind);
        printf("%6.1f  %s: %s\n        %s:%" PRIu32 ": ", total->points, cause->name,
               cause->meaning, total->path, total->waste->findings[total->kind].request.line);
        findings_print_instance(stdout, total->waste, total->kind, "\n        ");
        printf("\n        %s\n", cause->advice);
    }
}

static void print_accesses(const evaluation_t *e, size_t studied)
{
    const profile_t *const profile = &e->profile;
    if (profile->traces < studied)
        printf("\nHeap accesses were counted on %" PRIu32 " of %zu traces: %s.\n", profile->traces,
               studied,
               profile->out_of_time ? "among several allocators, there was no time for the others"
               : profile->built     ? "the watched build, which is not optimised, failed the others"
                                    : "the compiler could not make the watched build");
    if (profile->traces == 0)
        return;
    puts("\nHeap accesses in each call:\ncall          calls       mean      worst  worst request");
    uint64_t accesses = 0;
    for (size_t kind = 0; kind < CALL_KINDS; kind++) {
        const cost_t *const cost = &profile->costs[kind];
        accesses += cost->accesses;
        if (cost->calls != 0)
            printf("%-8s %10" PRIu64 " %10.1f %10" PRIu64 "  %s:%" PRIu32 "\n", CALLS[kind],
                   cost->calls, mean_of(cost), cost->worst,
                   e->traces.paths.items[cost->worst_trace], cost->worst_line);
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
    const size_t studied = count_studied(e);
    if (studied == 0) {
        puts("\n--why needs a trace that the allocator passes with no bug.");
        return;
    }
    print_heaps(e);
    print_findings(e);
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
    total_t ranked[WASTE_KINDS];
    const size_t count = rank(e, ranked);
    for (size_t i = 0; i < count; i++) {
        const total_t *const total = &ranked[i];
        const cause_t *const cause = findings_cause(total->kind);
        text_t instance;
        findings_print_instance(text_open(&instance), total->waste, total->kind, "\n");
        begin_item(out, i, "kind", cause->name);
        fprintf(out, ", \"points\": %.3f", total->points);
        print_member(out, ", ", "trace", total->path);
        fprintf(out, ", \"line\": %" PRIu32, total->waste->findings[total->kind].request.line);
        print_member(out, ", ", "instance", text_close(&instance));
        print_member(out, ", ", "advice", cause->advice);
        fputc('}', out);
        free(instance.bytes);
    }
}

static void print_heaps_json(FILE *out, const evaluation_t *e)
{
    for (size_t i = 0, printed = 0; i < evaluation_outcome_count(e); i++) {
        const waste_t *const waste = waste_of(e, i);
        if (waste == NULL)
            continue;
        begin_item(out, printed++, "trace", e->traces.paths.items[i]);
        fprintf(out,
                ", \"payload\": %" PRIu64 ", \"overhead\": %" PRIu64 ", \"free\": %" PRIu64
                ", \"top\": %" PRIu64 "}",
                waste->split.payload, waste->split.overhead, waste->split.between,
                waste->split.top);
    }
}

static void print_accesses_json(FILE *out, const evaluation_t *e)
{
    for (size_t kind = 0, printed = 0; kind < CALL_KINDS; kind++) {
        const cost_t *const cost = &e->profile.costs[kind];
        if (cost->calls == 0)
            continue;
        begin_item(out, printed++, "call", CALLS[kind]);
        fprintf(out, ", \"calls\": %" PRIu64 ", \"mean\": %.3f, \"worst\": %" PRIu64, cost->calls,
                mean_of(cost), cost->worst);
        print_member(out, ", ", "trace", e->traces.paths.items[cost->worst_trace]);
        fprintf(out, ", \"line\": %" PRIu32 "}", cost->worst_line);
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
