#include "csv.h"

#include <stdlib.h>

#include "explain.h"
#include "quote.h"
#include "words.h"

/* Prints a comma and a cell, and frees `text`. */
static void print_cell(FILE *out, char *text)
{
    fputc(',', out);
    quote_csv(out, text);
    free(text);
}

static void print_score(FILE *out, const evaluation_t *e)
{
    const score_t score = evaluation_score(e);
    fprintf(out, "%s,", words_status(e));
    if (e->bits != 0)
        fprintf(out, "%u", (unsigned)e->bits);
    fprintf(out, ",%zu,%zu,", score.valid, score.valid + score.errors);
    if (evaluation_passed(e))
        fprintf(out, "%.4f,%.0f,", score.totals[MM].util, score.totals[MM].speed / 1e3);
    else
        fputs(",,", out);
    fprintf(out, evaluation_has_grade(e) ? "%.0f," : ",", score.points.total);
}

void csv_print(FILE *out, const options_t *options, const evaluation_t *all, size_t count)
{
    fputs(
        options->rules_only
            ? "name,rules,error\n"
            : "name,status,bits,passed,traces,util,kops,perf_index,rules,error,latent,team,note\n",
        out);
    for (const evaluation_t *e = all; e < all + count; e++) {
        char *const violations = list_join(&e->violations, "; ");
        quote_csv(out, e->source.name);
        fputc(',', out);
        if (!options->rules_only)
            print_score(out, e);
        quote_csv(out, e->rules_checked || e->bits == 0 ? violations : "not checked");
        print_cell(out, explain_briefly(explain_first(options, e)));
        if (!options->rules_only) {
            print_cell(out, explain_briefly(explain_latent(options, e)));
            print_cell(out, words_team(e));
            print_cell(out, must_copy(e->source.note));
        }
        fputc('\n', out);
        free(violations);
    }
}
