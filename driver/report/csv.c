#include "csv.h"

#include <stdlib.h>
#include <string.h>

#include "explain.h"
#include "words.h"

/* A spreadsheet takes a cell for a formula by its first character, even inside quotes or after
 * blanks, unless an apostrophe comes first. */
static void print_text(FILE *out, const char *text)
{
    const size_t length = strlen(text);
    const size_t blanks = strspn(text, " \t\r\n");
    const bool formula = length != 0 && (text[0] == '\t' || text[0] == '\r' ||
                                         (blanks < length && strchr("=+-@", text[blanks]) != NULL));
    const bool quoted = strcspn(text, ",;\"\t\r\n") < length;
    fputs(quoted ? "\"" : "", out);
    fputs(formula ? "'" : "", out);
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"')
            fputc('"', out);
        fputc(text[i], out);
    }
    fputs(quoted ? "\"" : "", out);
}

/* It frees the message. */
static void print_message(FILE *out, char *message)
{
    fputc(',', out);
    if (message != NULL)
        print_text(out, explain_briefly(message));
    free(message);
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
    fputs(options->rules_only
              ? "name,rules,error\n"
              : "name,status,bits,passed,traces,util,kops,perf_index,rules,error,latent\n",
          out);
    for (const evaluation_t *e = all; e < all + count; e++) {
        char *const breaches = list_join(&e->breaches, "; ");
        print_text(out, e->source.name);
        fputc(',', out);
        if (!options->rules_only)
            print_score(out, e);
        print_text(out, e->rules_checked || e->bits == 0 ? breaches : "not checked");
        print_message(out, explain_first(options, e));
        if (!options->rules_only)
            print_message(out, explain_latent(options, e));
        fputc('\n', out);
        free(breaches);
    }
}
