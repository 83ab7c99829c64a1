#include "why.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/run/symbols.h"
#include "driver/util.h"
#include "findings.h"
#include "quote.h"

static const double LEAST_POINTS = 0.05; /* a finding that would print as 0.0 is left out */
static const char *const CALLS[CALL_KINDS] = {
    [OP_MALLOC] = "malloc", [OP_FREE] = "free", [OP_REALLOC] = "realloc"};

typedef struct {
    const char *path;
    uint32_t line;
} request_t;

typedef struct {
    const char *path;
    size_t bytes;
    split_t split;
} heap_t;

typedef struct {
    waste_kind_t kind;
    double points;       /* summed over the traces */
    double worst_points; /* on the trace that the instance comes from */
    request_t request;
    char *instance;
} total_t;

struct why {
    heap_t *heaps;
    size_t heap_count;
    total_t totals[WASTE_KINDS]; /* by kind */

    const subject_t *subject;
    const char *library;
    size_t profiled; /* traces */
    cost_t costs[CALL_KINDS];
    request_t worst[CALL_KINDS];
    uint64_t accesses;
    shares_t shares;
};

/* ---- Gathering ---- */

why_t *why_new(const subject_t *subject)
{
    why_t *const why = must_calloc(1, sizeof *why);
    why->subject = subject;
    return why;
}

static void add_findings(why_t *why, const char *path, const layout_t *layout, const waste_t *waste)
{
    for (waste_kind_t kind = 0; kind < WASTE_KINDS; kind++) {
        const finding_t *const finding = &waste->findings[kind];
        const double points =
            100.0 * (double)finding->bytes / (double)larger_of(waste->heap_bytes, 1);
        total_t *const total = &why->totals[kind];
        total->kind = kind;
        total->points += points;
        if (points <= total->worst_points)
            continue;
        total->worst_points = points;
        total->request = (request_t){path, layout->trace->lines[finding->instance.op]};
        free(total->instance);
        total->instance = findings_instance(layout, waste, kind);
    }
}

static void add_profile(why_t *why, const char *path, const trace_t *trace,
                        const profile_t *profile)
{
    why->profiled++;
    for (size_t kind = 0; kind < CALL_KINDS; kind++) {
        const cost_t *const cost = &profile->costs[kind];
        cost_t *const sum = &why->costs[kind];
        if (cost->calls != 0 && (sum->calls == 0 || cost->worst > sum->worst)) {
            sum->worst = cost->worst;
            why->worst[kind] = (request_t){path, trace->lines[cost->worst_op]};
        }
        sum->calls += cost->calls;
        sum->accesses += cost->accesses;
        why->accesses += cost->accesses;
    }
    for (size_t i = 0; i < MAX_FUNCTIONS; i++)
        if (profile->shares.all[i].accesses != 0)
            shares_add(&why->shares, profile->shares.all[i]);
}

void why_add(why_t *why, const char *path, const layout_t *layout, const waste_t *waste,
             const profile_t *profile, const char *library)
{
    why->heaps = must_have(realloc(why->heaps, (why->heap_count + 1) * sizeof *why->heaps));
    why->heaps[why->heap_count++] = (heap_t){path, waste->heap_bytes, waste->split};
    add_findings(why, path, layout, waste);
    why->library = library;
    if (profile->complete)
        add_profile(why, path, layout->trace, profile);
}

void why_free(why_t *why)
{
    for (size_t kind = 0; kind < WASTE_KINDS; kind++)
        free(why->totals[kind].instance);
    free(why->heaps);
    free(why);
}

/* ---- Ranking ---- */

static int costliest_first(const void *left, const void *right)
{
    const total_t *const a = left;
    const total_t *const b = right;
    return a->points != b->points ? (a->points < b->points) - (a->points > b->points)
                                  : order_of(a->kind, b->kind);
}

/* Gives the findings that are worth a line, with points as the mean over the traces. */
static size_t rank(const why_t *why, total_t ranked[WASTE_KINDS])
{
    size_t count = 0;
    for (size_t kind = 0; kind < WASTE_KINDS; kind++) {
        ranked[count] = why->totals[kind];
        ranked[count].points /= (double)larger_of(why->heap_count, 1);
        count += ranked[count].points >= LEAST_POINTS;
    }
    qsort(ranked, count, sizeof *ranked, costliest_first);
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

/* ---- Text ---- */

static void print_heaps(FILE *out, const why_t *why)
{
    fputs("\nEach heap at its largest:\n       bytes  payload  overhead  free between  unused top  "
          "name\n",
          out);
    for (const heap_t *heap = why->heaps; heap < why->heaps + why->heap_count; heap++)
        fprintf(out, "%12zu %7.1f%% %8.1f%% %12.1f%% %10.1f%%  %s\n", heap->bytes,
                percent(heap->split.payload, heap->bytes),
                percent(heap->split.overhead, heap->bytes),
                percent(heap->split.between, heap->bytes), percent(heap->split.top, heap->bytes),
                path_name(heap->path));
}

static void print_findings(FILE *out, const why_t *why)
{
    total_t ranked[WASTE_KINDS];
    const size_t count = rank(why, ranked);
    fputs(count != 0 ? "\nPoints of utilization lost, and why:\n" : "\nNo utilization is lost.\n",
          out);
    for (const total_t *total = ranked; total < ranked + count; total++) {
        const cause_t *const cause = findings_cause(total->kind);
        fprintf(out, "%6.1f  %s: %s\n        %s:%" PRIu32 ": ", total->points, cause->name,
                cause->meaning, total->request.path, total->request.line);
        findings_print_indented(out, total->instance);
        fprintf(out, "\n        %s\n", cause->advice);
    }
}

static void print_accesses(FILE *out, const why_t *why)
{
    if (why->profiled < why->heap_count)
        fprintf(out, "\nHeap accesses were counted on %zu of %zu traces: %s.\n", why->profiled,
                why->heap_count,
                why->library == NULL
                    ? "the compiler could not make the watched build"
                    : "the watched build, which is not optimised, failed the others");
    if (why->profiled == 0)
        return;
    fputs(
        "\nHeap accesses in each call:\ncall          calls       mean      worst  worst request\n",
        out);
    for (size_t kind = 0; kind < CALL_KINDS; kind++)
        if (why->costs[kind].calls != 0)
            fprintf(out, "%-8s %10zu %10.1f %10" PRIu64 "  %s:%" PRIu32 "\n", CALLS[kind],
                    why->costs[kind].calls, mean_of(&why->costs[kind]), why->costs[kind].worst,
                    why->worst[kind].path, why->worst[kind].line);
    share_t busiest[BUSIEST];
    const size_t count = shares_busiest(&why->shares, busiest);
    for (size_t i = 0; i < count; i++) {
        const symbol_t symbol = symbols_find(why->subject, why->library, busiest[i].function);
        fprintf(out, "%7.1f%% of them in %s (%s:%" PRIu32 ")\n",
                percent(busiest[i].accesses, why->accesses), symbol.function, symbol.file,
                symbol.line);
    }
}

void why_print(FILE *out, const why_t *why)
{
    if (why->heap_count == 0) {
        fputs("\n--why needs a trace that the allocator passes.\n", out);
        return;
    }
    print_heaps(out, why);
    print_findings(out, why);
    print_accesses(out, why);
}

/* ---- JSON ---- */

static void begin_item(FILE *out, bool first, const char *key, const char *value)
{
    fprintf(out, "%s\n    {\"%s\": ", first ? "" : ",", key);
    quote_json(out, value);
}

static void print_request_json(FILE *out, request_t request)
{
    fputs(", \"trace\": ", out);
    quote_json(out, request.path);
    fprintf(out, ", \"line\": %" PRIu32, request.line);
}

static void print_findings_json(FILE *out, const why_t *why)
{
    total_t ranked[WASTE_KINDS];
    const size_t count = rank(why, ranked);
    fputs("\"findings\": [", out);
    for (const total_t *total = ranked; total < ranked + count; total++) {
        const cause_t *const cause = findings_cause(total->kind);
        begin_item(out, total == ranked, "kind", cause->name);
        fprintf(out, ", \"points\": %.3f", total->points);
        print_request_json(out, total->request);
        fputs(", \"instance\": ", out);
        quote_json(out, total->instance);
        fputs(", \"advice\": ", out);
        quote_json(out, cause->advice);
        fputc('}', out);
    }
    fputs("\n  ],\n", out);
}

static void print_accesses_json(FILE *out, const why_t *why)
{
    fputs("  \"accesses\": [", out);
    for (size_t kind = 0, printed = 0; kind < CALL_KINDS; kind++) {
        const cost_t *const cost = &why->costs[kind];
        if (cost->calls == 0)
            continue;
        begin_item(out, printed++ == 0, "call", CALLS[kind]);
        fprintf(out, ", \"calls\": %zu, \"mean\": %.3f, \"worst\": %" PRIu64, cost->calls,
                mean_of(cost), cost->worst);
        print_request_json(out, why->worst[kind]);
        fputc('}', out);
    }
    fputs("\n  ],\n  \"functions\": [", out);
    share_t busiest[BUSIEST];
    const size_t count = shares_busiest(&why->shares, busiest);
    for (size_t i = 0; i < count; i++) {
        const symbol_t symbol = symbols_find(why->subject, why->library, busiest[i].function);
        begin_item(out, i == 0, "function", symbol.function);
        fprintf(out, ", \"accesses\": %" PRIu64 "}", busiest[i].accesses);
    }
    fputs("\n  ]", out);
}

void why_print_json(FILE *out, const why_t *why)
{
    print_findings_json(out, why);
    fputs("  \"heaps\": [", out);
    for (const heap_t *heap = why->heaps; heap < why->heaps + why->heap_count; heap++) {
        begin_item(out, heap == why->heaps, "trace", heap->path);
        fprintf(out, ", \"payload\": %zu, \"overhead\": %zu, \"free\": %zu, \"top\": %zu}",
                heap->split.payload, heap->split.overhead, heap->split.between, heap->split.top);
    }
    fputs("\n  ],\n", out);
    print_accesses_json(out, why);
}
