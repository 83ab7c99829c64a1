#include "json.h"

#include <err.h>
#include <string.h>
#include <unistd.h>

#include "driver/report/quote.h"
#include "driver/util.h"

FILE *json_claim_stdout(void)
{
    FILE *const out = fdopen(dup(STDOUT_FILENO), "w");
    if (out == NULL || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        err(EXIT_TROUBLE, "cannot write standard output");
    return out;
}

static void print_number(FILE *out, const char *key, bool known, double value)
{
    if (known)
        fprintf(out, ", \"%s\": %.12g", key, value);
    else
        fprintf(out, ", \"%s\": null", key);
}

static void print_outcome(FILE *out, const allocators_t *allocators, const outcome_t *outcome)
{
    const bool valid = outcome->error == NULL;
    fputs("{\"name\": ", out);
    quote_json(out, basename(outcome->path));
    fputs(", \"file\": ", out);
    quote_json(out, outcome->path);
    fprintf(out, ", \"valid\": %s", valid ? "true" : "false");
    print_number(out, "requests", !outcome->refused, (double)outcome->requests);
    print_number(out, "peak_bytes", !outcome->refused, (double)outcome->peak_bytes);
    print_number(out, "heap_bytes", valid, (double)outcome->heap_bytes);
    print_number(out, "util", valid, score_util(outcome));
    print_number(out, "seconds", valid, outcome->seconds[MM]);
    fputs(", \"others\": [", out);
    for (size_t who = LIBC; valid && who < allocators->count; who++) {
        fputs(who == LIBC ? "{\"name\": " : ", {\"name\": ", out);
        quote_json(out, allocators->all[who].name);
        print_number(out, "seconds", true, outcome->seconds[who]);
        fputc('}', out);
    }
    fputs("], \"error\": ", out);
    quote_json(out, outcome->error);
    fputc('}', out);
}

void json_print(FILE *out, const allocators_t *allocators, const outcome_t *outcomes, size_t count,
                const score_t *score)
{
    fprintf(out, "{\n  \"perf_index\": %.0f,\n  \"libc_index\": %.0f,\n  \"traces\": [\n",
            score->util_points + score->thru_points, score->util_points + score->libc_points);
    for (size_t i = 0; i < count; i++) {
        fputs("    ", out);
        print_outcome(out, allocators, &outcomes[i]);
        fputs(i + 1 < count ? ",\n" : "\n", out);
    }
    fputs("  ]\n}\n", out);
}
