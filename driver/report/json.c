#include "json.h"

#include <stdlib.h>

#include "explain.h"
#include "quote.h"
#include "why.h"
#include "words.h"

static void print_number(FILE *out, const char *key, bool known, double value)
{
    if (known)
        fprintf(out, ", \"%s\": %.12g", key, value);
    else
        fprintf(out, ", \"%s\": null", key);
}

/* Prints a key and its message, and frees `message`. */
static void print_message(FILE *out, const char *before, const char *key, char *message)
{
    fprintf(out, "%s\"%s\": ", before, key);
    quote_json(out, message);
    free(message);
}

static void print_outcome(FILE *out, const options_t *options, const evaluation_t *e, size_t number)
{
    const outcome_t *const outcome = &e->outcomes[number];
    const bool valid = outcome->kind == OUTCOME_VALID;
    const bool read = valid || outcome_is_failure(outcome);
    fputs("{\"name\": ", out);
    quote_json(out, path_name(e->traces.paths.items[number]));
    fputs(", \"file\": ", out);
    quote_json(out, e->traces.paths.items[number]);
    fprintf(out, ", \"valid\": %s",
            valid                              ? "true"
            : outcome->kind == OUTCOME_SKIPPED ? "null"
                                               : "false");
    print_number(out, "requests", read, (double)outcome->requests);
    print_number(out, "peak_bytes", read, (double)outcome->peak_bytes);
    print_number(out, "heap_bytes", valid, (double)outcome->heap_bytes);
    print_number(out, "util", valid, outcome_util(outcome));
    print_number(out, "seconds", valid, outcome->seconds[MM]);
    fputs(", \"others\": [", out);
    for (size_t who = LIBC; valid && who < e->timed; who++) {
        fputs(who == LIBC ? "{\"name\": " : ", {\"name\": ", out);
        quote_json(out, words_allocator(options, who));
        print_number(out, "seconds", true, outcome->seconds[who]);
        fputc('}', out);
    }
    print_message(out, "], ", "error", valid ? NULL : explain_outcome(options, e, number));
    print_message(out, ", ", "latent", valid ? explain_outcome(options, e, number) : NULL);
    fputc('}', out);
}

static void print_violations(FILE *out, const evaluation_t *e)
{
    fprintf(out, ",\n  \"rules\": %s", e->rules_checked ? "[" : "null");
    for (size_t i = 0; i < e->violations.count; i++) {
        fputs(i != 0 ? ", " : "", out);
        quote_json(out, e->violations.items[i]);
    }
    fputs(e->rules_checked ? "]" : "", out);
}

static void print_score(FILE *out, const evaluation_t *e)
{
    const score_t score = evaluation_score(e);
    fprintf(out, ",\n  \"status\": \"%s\"", words_status(e));
    print_number(out, "bits", e->bits != 0, e->bits);
    print_number(out, "util", evaluation_passed(e), score.totals[MM].util);
    print_number(out, "kops", evaluation_passed(e), score.totals[MM].speed / 1e3);
    fprintf(out,
            evaluation_has_grade(e) ? ",\n  \"perf_index\": %.0f" : ",\n  \"perf_index\": null",
            score.points.total);
    fprintf(out, ",\n  \"libc_index\": %.0f", score.libc_points.total);
}

static void print_outcomes(FILE *out, const options_t *options, const evaluation_t *e)
{
    print_message(out, ",\n  ", "latent", explain_latent(options, e));
    print_message(out, ",\n  ", "team", words_team(e));
    print_message(out, ",\n  ", "note", must_copy(e->source.note));
    if (options->why && e->bits != 0)
        why_print_json(out, e);
    fputs(",\n  \"traces\": [", out);
    for (size_t i = 0; i < evaluation_outcome_count(e); i++) {
        fputs(i == 0 ? "\n    " : ",\n    ", out);
        print_outcome(out, options, e, i);
    }
    fputs("\n  ]", out);
}

void json_print(FILE *out, const options_t *options, const evaluation_t *all, size_t count)
{
    for (const evaluation_t *e = all; e < all + count; e++) {
        fputs(e != all ? ",\n" : options->several ? "[" : "", out);
        fputs("{\n  \"allocator\": ", out);
        quote_json(out, e->source.name);
        if (!options->rules_only)
            print_score(out, e);
        print_violations(out, e);
        print_message(out, ",\n  ", "error", explain_first(options, e));
        if (!options->rules_only)
            print_outcomes(out, options, e);
        fputs("\n}", out);
    }
    fputs(options->several ? "]\n" : "\n", out);
}
