#include "comparison.h"

#include <stdlib.h>
#include <string.h>

#include "explain.h"
#include "notes.h"
#include "why.h"
#include "words.h"

enum { CELL = sizeof "100.0% 12345678" - 1 };

/* ---- By trace ---- */

static int column_width(const evaluation_t *e)
{
    return (int)larger_of(strlen(e->source.name), CELL);
}

static const outcome_t *outcome_of(const evaluation_t *e, const char *path)
{
    char *const *const paths = e->traces.paths.items;
    for (size_t i = 0; i < evaluation_outcome_count(e); i++)
        if (strcmp(paths[i], path) == 0)
            return &e->outcomes[i];
    /* Match by name between copies of a handout. */
    for (size_t i = 0; i < evaluation_outcome_count(e); i++)
        if (e->course.folder != NULL && strcmp(path_name(paths[i]), path_name(path)) == 0)
            return &e->outcomes[i];
    return NULL;
}

static void print_trace(const evaluation_t *all, size_t count, const char *path)
{
    for (const evaluation_t *e = all; e < all + count; e++) {
        const outcome_t *const outcome = outcome_of(e, path);
        const int width = column_width(e);
        if (outcome != NULL && outcome->kind == OUTCOME_VALID)
            printf("%*.1f%% %8.0f  ", width - 10, 100 * outcome_util(outcome),
                   outcome_kops(outcome, MM));
        else
            printf("%*s  ", width, outcome != NULL && outcome_is_failure(outcome) ? "failed" : "-");
    }
    puts(path_name(path));
}

static bool is_new(const evaluation_t *all, const evaluation_t *owner, const char *path)
{
    for (const evaluation_t *earlier = all; earlier < owner; earlier++)
        if (outcome_of(earlier, path) != NULL)
            return false;
    return true;
}

static void print_traces(const evaluation_t *all, size_t count)
{
    const evaluation_t *const end = all + count;
    for (const evaluation_t *e = all; e < end; e++)
        printf("%*s%s", column_width(e), e->source.name, e + 1 < end ? "  " : "\n");
    for (const evaluation_t *e = all; e < end; e++)
        printf("%*s %8s  ", column_width(e) - 9, "util", "Kops");
    puts("trace");
    for (const evaluation_t *e = all; e < end; e++)
        for (size_t i = 0; i < evaluation_outcome_count(e); i++)
            if (is_new(all, e, e->traces.paths.items[i]))
                print_trace(all, count, e->traces.paths.items[i]);
    putchar('\n');
}

/* ---- By allocator ---- */

static void print_row(const evaluation_t *e, int width)
{
    const score_t score = evaluation_score(e);
    printf("%-*s  %-9s", width, e->source.name, words_status(e));
    if (e->bits != 0)
        printf(" %4u %4zu/%-3zu", (unsigned)e->bits, score.valid, score.valid + score.errors);
    else
        printf(" %4s %5s   ", "-", "-");
    if (evaluation_passed(e))
        printf(" %5.1f%% %8.0f", 100 * score.totals[MM].util, score.totals[MM].speed / 1e3);
    else
        printf(" %6s %8s", "-", "-");
    printf(evaluation_has_grade(e) ? " %5.0f\n" : "     -\n", score.points.total);
}

static void print_remarks(const options_t *options, const evaluation_t *e)
{
    char *const error = explain_briefly(explain_first(options, e));
    char *const latent = explain_briefly(explain_latent(options, e));
    const bool why = options->why && e->bits != 0;
    if (e->source.note != NULL || error != NULL || latent != NULL || e->violations.count != 0 ||
        why)
        printf("\n%s:\n", e->source.name);
    if (e->source.note != NULL)
        printf("    %s\n", e->source.note);
    if (error != NULL)
        printf("    %s\n", error);
    if (latent != NULL)
        printf("    %s\n", latent);
    for (size_t i = 0; i < e->violations.count; i++)
        printf("    rule violation: %s\n", e->violations.items[i]);
    if (why)
        why_print(e);
    free(latent);
    free(error);
}

void comparison_print(const options_t *options, const evaluation_t *all, size_t count)
{
    size_t width = strlen("allocator");
    for (size_t i = 0; i < count; i++)
        width = larger_of(width, strlen(all[i].source.name));
    notes_print_warnings(options, all, count);
    notes_print_courses(all, count);
    if (options->show_table)
        print_traces(all, count);
    printf("%-*s  %-9s %4s %8s %6s %8s %5s\n", (int)width, "allocator", "status", "bits", "passed ",
           "util", "Kops", "index");
    for (size_t i = 0; i < count; i++)
        print_row(&all[i], (int)width);
    for (size_t i = 0; i < count; i++)
        print_remarks(options, &all[i]);
}
