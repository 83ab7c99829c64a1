#include "roster.h"

#include <string.h>

#include "report.h"

enum { CELL = sizeof "100.0% 12345678" - 1 };

static void print_courses(const verdict_t *verdicts, size_t count)
{
    list_t printed = {0};
    for (const verdict_t *verdict = verdicts; verdict < verdicts + count; verdict++)
        if (verdict->course != NULL && !list_has(&printed, verdict->course)) {
            list_add(&printed, verdict->course);
            puts(verdict->course);
        }
    list_free(&printed);
}

/* ---- By trace ---- */

static int column_width(const verdict_t *verdict)
{
    return (int)larger_of(strlen(verdict->name), CELL);
}

static const outcome_t *outcome_of(const verdict_t *verdict, const char *path)
{
    for (size_t i = 0; i < verdict->count; i++)
        if (strcmp(verdict->outcomes[i].path, path) == 0)
            return &verdict->outcomes[i];
    for (size_t i = 0; i < verdict->count; i++) /* from another copy of the handout */
        if (verdict->course != NULL &&
            strcmp(path_name(verdict->outcomes[i].path), path_name(path)) == 0)
            return &verdict->outcomes[i];
    return NULL;
}

static void print_trace(const verdict_t *verdicts, size_t count, const char *path)
{
    for (const verdict_t *verdict = verdicts; verdict < verdicts + count; verdict++) {
        const outcome_t *const outcome = outcome_of(verdict, path);
        const int width = column_width(verdict);
        if (outcome != NULL && outcome->kind == OUTCOME_VALID)
            printf("%*.1f%% %8.0f  ", width - 10, 100 * score_util(outcome),
                   (double)outcome->requests / outcome->seconds[MM] / 1e3);
        else
            printf("%*s  ", width,
                   outcome != NULL && outcome->kind == OUTCOME_FAILED ? "failed" : "-");
    }
    puts(path_name(path));
}

static bool is_new(const verdict_t *verdicts, const verdict_t *owner, const char *path)
{
    for (const verdict_t *earlier = verdicts; earlier < owner; earlier++)
        if (outcome_of(earlier, path) != NULL)
            return false;
    return true;
}

static void print_traces(const verdict_t *verdicts, size_t count)
{
    const verdict_t *const end = verdicts + count;
    for (const verdict_t *verdict = verdicts; verdict < end; verdict++)
        printf("%*s%s", column_width(verdict), verdict->name, verdict + 1 < end ? "  " : "\n");
    for (const verdict_t *verdict = verdicts; verdict < end; verdict++)
        printf("%*s %8s  ", column_width(verdict) - 9, "util", "Kops");
    puts("trace");
    for (const verdict_t *verdict = verdicts; verdict < end; verdict++)
        for (size_t i = 0; i < verdict->count; i++)
            if (is_new(verdicts, verdict, verdict->outcomes[i].path))
                print_trace(verdicts, count, verdict->outcomes[i].path);
    putchar('\n');
}

/* ---- By allocator ---- */

static void print_row(const verdict_t *verdict, int width)
{
    const score_t score = verdict_score(verdict);
    printf("%-*s  %-9s", width, verdict->name, report_status(verdict));
    if (verdict->bits != 0)
        printf(" %4u %4zu/%-3zu", (unsigned)verdict->bits, score.valid, score.valid + score.errors);
    else
        printf(" %4s %5s   ", "-", "-");
    if (verdict_status(verdict) == STATUS_PASSED)
        printf(" %5.1f%% %8.0f", 100 * score.util, score.speed[MM] / 1e3);
    else
        printf(" %6s %8s", "-", "-");
    printf(" %5.0f\n", score.points);
}

static void print_remarks(const verdict_t *verdict)
{
    const char *error = NULL;
    const int length = report_headline(verdict, &error);
    if (length != 0 || verdict->breaches.count != 0 || verdict->appendix != NULL)
        printf("\n%s:\n", verdict->name);
    if (length != 0)
        printf("    %.*s\n", length, error);
    for (size_t i = 0; i < verdict->breaches.count; i++)
        printf("    against the rules: %s\n", verdict->breaches.items[i]);
    if (verdict->appendix != NULL)
        fputs(verdict->appendix, stdout);
}

void roster_print(const verdict_t *verdicts, size_t count, bool by_trace)
{
    size_t width = strlen("allocator");
    for (size_t i = 0; i < count; i++)
        width = larger_of(width, strlen(verdicts[i].name));
    print_courses(verdicts, count);
    if (by_trace)
        print_traces(verdicts, count);
    printf("%-*s  %-9s %4s %8s %6s %8s %5s\n", (int)width, "allocator", "status", "bits", "passed ",
           "util", "Kops", "index");
    for (size_t i = 0; i < count; i++)
        print_row(&verdicts[i], (int)width);
    for (size_t i = 0; i < count; i++)
        print_remarks(&verdicts[i]);
}
