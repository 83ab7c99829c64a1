#include "json.h"

#include "driver/report/quote.h"
#include "report.h"

static void print_number(FILE *out, const char *key, bool known, double value)
{
    if (known)
        fprintf(out, ", \"%s\": %.12g", key, value);
    else
        fprintf(out, ", \"%s\": null", key);
}

static void print_outcome(FILE *out, const allocators_t *allocators, size_t timed,
                          const outcome_t *outcome)
{
    const bool valid = outcome->kind == OUTCOME_VALID;
    const bool read = valid || outcome->kind == OUTCOME_FAILED;
    fputs("{\"name\": ", out);
    quote_json(out, path_name(outcome->path));
    fputs(", \"file\": ", out);
    quote_json(out, outcome->path);
    fprintf(out, ", \"valid\": %s",
            valid                              ? "true"
            : outcome->kind == OUTCOME_SKIPPED ? "null"
                                               : "false");
    print_number(out, "requests", read, (double)outcome->requests);
    print_number(out, "peak_bytes", read, (double)outcome->peak_bytes);
    print_number(out, "heap_bytes", valid, (double)outcome->heap_bytes);
    print_number(out, "util", valid, score_util(outcome));
    print_number(out, "seconds", valid, outcome->seconds[MM]);
    fputs(", \"others\": [", out);
    for (size_t who = LIBC; valid && who < timed; who++) {
        fputs(who == LIBC ? "{\"name\": " : ", {\"name\": ", out);
        quote_json(out, allocators->all[who].name);
        print_number(out, "seconds", true, outcome->seconds[who]);
        fputc('}', out);
    }
    fputs("], \"error\": ", out);
    quote_json(out, outcome->error);
    fputc('}', out);
}

static void print_breaches(FILE *out, const verdict_t *verdict)
{
    fputs(verdict->rules_checked ? "[" : "null", out);
    for (size_t i = 0; i < verdict->breaches.count; i++) {
        fputs(i != 0 ? ", " : "", out);
        quote_json(out, verdict->breaches.items[i]);
    }
    fputs(verdict->rules_checked ? "]" : "", out);
}

static void print_verdict(FILE *out, const allocators_t *allocators, const verdict_t *verdict)
{
    const score_t score = verdict_score(verdict);
    fputs("{\n  \"allocator\": ", out);
    quote_json(out, verdict->name);
    fprintf(out, ",\n  \"status\": \"%s\"", report_status(verdict));
    print_number(out, "bits", verdict->bits != 0, verdict->bits);
    print_number(out, "util", verdict_status(verdict) == STATUS_PASSED, score.util);
    print_number(out, "kops", verdict_status(verdict) == STATUS_PASSED, score.speed[MM] / 1e3);
    fprintf(out, ",\n  \"perf_index\": %.0f,\n  \"libc_index\": %.0f,\n  \"rules\": ", score.points,
            score.libc_points);
    print_breaches(out, verdict);
    fputs(",\n  \"error\": ", out);
    quote_json(out, verdict_error(verdict));
    if (verdict->findings != NULL)
        fprintf(out, ",\n  %s", verdict->findings);
    fputs(",\n  \"traces\": [\n", out);
    for (size_t i = 0; i < verdict->count; i++) {
        fputs("    ", out);
        print_outcome(out, allocators, verdict->timed, &verdict->outcomes[i]);
        fputs(i + 1 < verdict->count ? ",\n" : "\n", out);
    }
    fputs("  ]\n}", out);
}

void json_print(FILE *out, const allocators_t *allocators, const verdict_t *verdicts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fputs(i != 0 ? ",\n" : count > 1 ? "[" : "", out);
        print_verdict(out, allocators, &verdicts[i]);
    }
    fputs(count > 1 ? "]\n" : "\n", out);
}
