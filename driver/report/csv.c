#include "csv.h"

#include <stdlib.h>
#include <string.h>

#include "report.h"

/* A spreadsheet takes a cell for a formula by its first character, even inside quotes or after
 * blanks, unless an apostrophe comes first. */
static void print_text(FILE *out, const char *text, size_t length)
{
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

static void print_row(FILE *out, const verdict_t *verdict)
{
    const score_t score = verdict_score(verdict);
    print_text(out, verdict->name, strlen(verdict->name));
    fprintf(out, ",%s,", report_status(verdict));
    if (verdict->bits != 0)
        fprintf(out, "%u", (unsigned)verdict->bits);
    fprintf(out, ",%zu,%zu,", score.valid, score.valid + score.errors);
    if (verdict_status(verdict) == STATUS_PASSED)
        fprintf(out, "%.4f,%.0f,", score.util, score.speed[MM] / 1e3);
    else
        fputs(",,", out);
    fprintf(out, "%.0f,", score.points);

    char *const breaches =
        verdict->rules_checked ? list_join(&verdict->breaches, "; ") : must_copy("not checked");
    print_text(out, breaches, strlen(breaches));
    free(breaches);
    fputc(',', out);
    const char *error = NULL;
    const int length = report_headline(verdict, &error);
    print_text(out, error, (size_t)length);
    fputc('\n', out);
}

void csv_print(FILE *out, const verdict_t *verdicts, size_t count)
{
    fputs("name,status,bits,passed,traces,util,kops,perf_index,rules,error\n", out);
    for (size_t i = 0; i < count; i++)
        print_row(out, &verdicts[i]);
}
