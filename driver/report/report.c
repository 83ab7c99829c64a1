/* Scripts search this output for "correct:", "perfidx:" and "Perf index", so each appears once. */
#include "report.h"

#include <err.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "driver/subject/optional.h"
#include "driver/util.h"

static const char CLEAR_LINE[] = "\r\033[K";

static const char *or_empty(const char *text)
{
    return text != NULL ? text : "";
}

void report_team(void)
{
    const team_t *const t = optional_team;
    if (t == NULL || !*or_empty(t->teamname) || !*or_empty(t->name1) || !*or_empty(t->id1))
        warnx("warning: the course's driver needs a team with a name and a first member");
    if (t == NULL)
        return;
    printf("Team Name:%s\n", or_empty(t->teamname));
    printf("Member 1 :%s:%s\n", or_empty(t->name1), or_empty(t->id1));
    if (*or_empty(t->name2) || *or_empty(t->id2))
        printf("Member 2 :%s:%s\n", or_empty(t->name2), or_empty(t->id2));
}

static double kops(size_t requests, double seconds)
{
    return (double)requests / seconds / 1e3;
}

/* The driver cannot see another allocator's heap, so only mm.c has a utilization. */
static void print_figures(size_t who, bool valid, double util, size_t requests, double seconds)
{
    if (valid && who == MM)
        printf(" %5.1f%%", 100 * util);
    else
        printf(" %6s", "-");
    if (valid)
        printf(" %8zu %12.9f %8.0f", requests, seconds, kops(requests, seconds));
    else
        printf(" %8s %12s %8s", "-", "-", "-");
}

static void print_table(size_t who, const outcome_t *outcomes, size_t count, const score_t *score)
{
    printf("\nResults for %s malloc:\n", who == MM ? "mm" : "libc");
    printf("%5s %5s %6s %8s %12s %8s  name\n", "trace", "valid", "util", "ops", "secs", "Kops");
    for (size_t i = 0; i < count; i++) {
        const outcome_t *const outcome = &outcomes[i];
        const bool valid = outcome->error == NULL;
        printf("%2zu %8s", i, valid ? "yes" : who == MM ? "no" : "-");
        print_figures(who, valid, score_util(outcome), outcome->requests, outcome->seconds[who]);
        printf("  %s\n", basename(outcome->path));
    }
    printf("%-11s", "Total");
    print_figures(who, score->errors == 0, score->util, score->requests, score->seconds[who]);
    putchar('\n');
}

static int column_width(const allocator_t *allocator)
{
    return (int)larger_of(strlen(allocator->name), 8);
}

static void print_comparison(const allocators_t *allocators, const outcome_t *outcomes,
                             size_t count, size_t valid)
{
    const allocator_t *const all = allocators->all;
    double mean_log[MAX_ALLOCATORS] = {0};
    printf("\nKops of each allocator:\n");
    for (size_t who = 0; who < allocators->count; who++)
        printf("%*s ", column_width(&all[who]), all[who].name);
    printf(" name\n");
    for (const outcome_t *outcome = outcomes; outcome < outcomes + count; outcome++) {
        if (outcome->error != NULL)
            continue;
        for (size_t who = 0; who < allocators->count; who++) {
            const double speed = kops(outcome->requests, outcome->seconds[who]);
            mean_log[who] += log(speed) / (double)valid;
            printf("%*.0f ", column_width(&all[who]), speed);
        }
        printf(" %s\n", basename(outcome->path));
    }
    for (size_t who = 0; who < allocators->count; who++)
        printf("%*.0f ", column_width(&all[who]), exp(mean_log[who]));
    printf(" geometric mean\n");
    for (size_t who = 0; who < allocators->count; who++)
        printf("%*.2f ", column_width(&all[who]), exp(mean_log[MM] - mean_log[who]));
    printf(" mm's speed over each\n");
}

static void print_verdict(const score_t *score)
{
    if (score->errors != 0) {
        printf("Terminated with %zu errors\n", score->errors);
        return;
    }
    printf("Perf index = %.0f (util) + %.0f (thru) = %.0f/100\n", score->util_points,
           score->thru_points, score->util_points + score->thru_points);
    printf("Against libc: %.0f (util) + %.0f (thru) = %.0f/100, at %.2f times libc's %.0f Kops\n",
           score->util_points, score->libc_points, score->util_points + score->libc_points,
           score->seconds[LIBC] / score->seconds[MM], kops(score->requests, score->seconds[LIBC]));
}

void report_results(const options_t *options, const outcome_t *outcomes, size_t count,
                    const score_t *score)
{
    if (options->show_libc)
        print_table(LIBC, outcomes, count, score);
    if (options->show_table || options->show_libc)
        print_table(MM, outcomes, count, score);
    if ((options->show_libc || options->peer_count != 0) && score->valid != 0)
        print_comparison(&options->plan.allocators, outcomes, count, score->valid);
    putchar('\n');
    print_verdict(score);
    if (options->grade)
        printf("correct:%zu\nperfidx:%.0f\n", score->valid,
               score->util_points + score->thru_points);
}

void report_shrinking(size_t requests, size_t attempts)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%sShrinking: %zu requests after %zu attempts", CLEAR_LINE, requests,
                attempts);
}

void report_shrunk(const char *path, size_t before, size_t after)
{
    if (isatty(STDERR_FILENO))
        fputs(CLEAR_LINE, stderr);
    if (after == 0)
        warnx("the failure did not repeat, so %s was not written", path);
    else
        printf("Shrank %zu requests to %zu, in %s\n", before, after, path);
}
