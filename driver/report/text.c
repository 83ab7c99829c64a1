/* Scripts search this output for "correct:", "perfidx:" and "Perf index", so each appears once. */
#include "text.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "explain.h"
#include "notes.h"
#include "progress.h"
#include "why.h"
#include "words.h"

/* ---- Before the tables ---- */

static void print_team(const evaluation_t *e)
{
    const inspection_t *const seen = &e->inspection;
    const char(*const team)[INSPECTED_TEXT] = seen->team;
    if (!seen->has_team)
        return;
    printf("Team Name:%s\n", team[0]);
    printf("Member 1 :%s:%s\n", team[1], team[2]);
    if (*team[3] || *team[4])
        printf("Member 2 :%s:%s\n", team[3], team[4]);
}

static void print_failures(const options_t *options, const evaluation_t *e)
{
    const char *before = "\n";
    for (size_t i = 0; i < evaluation_outcome_count(e); i++)
        if (outcome_is_failure(&e->outcomes[i]) || outcome_is_latent(&e->outcomes[i])) {
            char *const message = explain_briefly(explain_outcome(options, e, i));
            printf("%s%s\n", before, message);
            before = "";
            free(message);
        }
}

static void print_shrunk(const char *path, const evaluation_t *e)
{
    const shrunk_t *const shrunk = &e->shrunk;
    if (!e->shrink_tried)
        warnx("no trace failed, so %s was not written", path);
    else if (shrunk->after == 0)
        warnx("the failure did not repeat, so %s was not written", path);
    else
        printf("Shrank %" PRIu64 " requests to %" PRIu64 ", in %s\n", shrunk->before, shrunk->after,
               path);
    if (shrunk->stopped_after != 0)
        printf("Shrinking stopped at its time limit of %g s, so a shorter trace may fail too.\n",
               shrunk->stopped_after);
    if (shrunk->heap_limit != 0)
        printf("The short trace runs out of memory with --heap %" PRIu64 ".\n", shrunk->heap_limit);
}

/* ---- The tables ---- */

/* The driver cannot see another allocator's heap, so only mm.c has a utilization. */
static void print_figures(size_t who, bool valid, totals_t figures)
{
    if (valid && who == MM)
        printf(" %5.1f%%", 100 * figures.util);
    else
        printf(" %6s", "-");
    if (valid)
        printf(" %8" PRIu64 " %12.9f %8.0f", figures.requests, figures.seconds,
               figures.speed / 1e3);
    else
        printf(" %8s %12s %8s", "-", "-", "-");
}

static void print_table(size_t who, const evaluation_t *e, const score_t *score)
{
    printf("\nResults for %s malloc:\n", who == MM ? "mm" : "libc");
    printf("%5s %5s %6s %8s %12s %8s  name\n", "trace", "valid", "util", "ops", "secs", "Kops");
    for (size_t i = 0; i < evaluation_outcome_count(e); i++) {
        const outcome_t *const outcome = &e->outcomes[i];
        const bool valid = outcome->kind == OUTCOME_VALID;
        printf("%2zu %8s", i,
               valid                                           ? "yes"
               : who == MM && outcome->kind != OUTCOME_SKIPPED ? "no"
                                                               : "-");
        print_figures(who, valid,
                      (totals_t){outcome_util(outcome), outcome->requests, outcome->seconds[who],
                                 valid ? 1e3 * outcome_kops(outcome, who) : 0});
        printf("  %s\n", path_name(e->traces.paths.items[i]));
    }
    printf("%-11s", "Total");
    print_figures(who, score->totals[who].requests != 0, score->totals[who]);
    putchar('\n');
}

static void print_speeds(const options_t *options, const evaluation_t *e, size_t valid)
{
    int widths[MAX_ALLOCATORS];
    double mean_log[MAX_ALLOCATORS] = {0};
    printf("\nKops of each allocator:\n");
    for (size_t who = 0; who < e->timed; who++) {
        widths[who] = (int)larger_of(strlen(words_allocator(options, who)), 8);
        printf("%*s ", widths[who], words_allocator(options, who));
    }
    printf(" name\n");
    for (size_t i = 0; i < evaluation_outcome_count(e); i++) {
        if (e->outcomes[i].kind != OUTCOME_VALID)
            continue;
        for (size_t who = 0; who < e->timed; who++) {
            const double speed = outcome_kops(&e->outcomes[i], who);
            mean_log[who] += log(speed) / (double)valid;
            printf("%*.0f ", widths[who], speed);
        }
        printf(" %s\n", path_name(e->traces.paths.items[i]));
    }
    for (size_t who = 0; who < e->timed; who++)
        printf("%*.0f ", widths[who], exp(mean_log[who]));
    printf(" geometric mean\n");
    for (size_t who = 0; who < e->timed; who++)
        printf("%*.2f ", widths[who], exp(mean_log[MM] - mean_log[who]));
    printf(" mm's speed divided by each one's\n");
}

/* ---- The whole report ---- */

static void print_run(const options_t *options, const evaluation_t *e, const score_t *score)
{
    if (!options->skip_team)
        print_team(e);
    if (e->traces.kind != SET_NAMED)
        printf("Using %s in %s%s\n", words_set(e->traces.kind), e->traces.folder,
               sets_is_substitute(&e->traces) ? ", scored by the default formula" : "");
    print_failures(options, e);
    if (options->shrink_path != NULL)
        print_shrunk(options->shrink_path, e);
    for (size_t i = 0; i < e->violations.count; i++)
        warnx("warning: rule violation: %s", e->violations.items[i]);
    if (options->show_libc)
        print_table(LIBC, e, score);
    if (options->show_table || options->show_libc)
        print_table(MM, e, score);
    if ((options->show_libc || e->timed > FIRST_PEER) && score->valid != 0)
        print_speeds(options, e, score->valid);
    if (e->warnings != NULL)
        fprintf(stderr, "\n%s\n", e->warnings);
    printf("\nAllocator: %s, %s%" PRIu32 "-bit\n", e->source.file,
           e->source.builtin ? "built in, " : "", e->bits);
    char *const cause = explain_cause(options, e);
    if (cause != NULL)
        printf("\n%s\n\n", cause);
    free(cause);
}

/* Some scripts add up every line that contains "/100", so only the grade's line may contain it. */
static void print_score(const options_t *options, const evaluation_t *e, const score_t *score)
{
    const constants_t constants = evaluation_constants(e);
    const char *const sign = constants.lesser ? "&" : "+";
    const points_t points = score->points;
    const double speed = score->totals[MM].speed;
    const double libc = score->totals[LIBC].speed;
    if (evaluation_lacks_reference(e))
        printf("Utilization earns %.0f points, and the speed is %.0f Kops\n", points.util,
               speed / 1e3);
    else if (evaluation_has_grade(e))
        printf("Perf index = %.0f (util) %s %.0f (thru) = %.0f/%g\n", points.util, sign,
               points.speed, points.total, constants.out_of);
    else
        printf("Not a grade: %.0f (util) %s %.0f (thru) = %.0f\n", points.util, sign, points.speed,
               points.total);
    if (evaluation_has_grade(e) && points.total == 0 && constants.threshold != 0)
        printf("This course gives 0 for a score below %g\n", constants.threshold);
    if (options->show_libc)
        printf("Against libc: %.0f (util) %s %.0f (thru) = %.0f, at %.2f times libc's %.0f Kops\n",
               score->libc_points.util, sign, score->libc_points.speed, score->libc_points.total,
               speed / libc, libc / 1e3);
}

void text_print(const options_t *options, const evaluation_t *e)
{
    const score_t score = evaluation_score(e);
    if (e->shrink_tried)
        progress_clear();
    /* The allocator's output may have ended without a newline, so start a new line before the
     * heading. If there is no heading, the next part prints its own newline. */
    const bool has_heading = e->course.folder != NULL || e->traces.kind != SET_NAMED ||
                             (!options->skip_team && e->inspection.has_team);
    if (e->bits != 0 && has_heading)
        putchar('\n');
    notes_print_courses(e, 1);
    notes_print_warnings(options, e, 1);
    if (e->bits != 0) {
        print_run(options, e, &score);
    } else {
        if (e->warnings != NULL)
            fprintf(stderr, "%s\n", e->warnings);
        fprintf(stderr, "%s\n", e->error);
        printf("\nAllocator: %s, not built\n", e->source.file);
    }
    if (!evaluation_passed(e))
        printf("Terminated with %zu errors\n", larger_of(score.errors, 1));
    else if (score.valid != 0)
        print_score(options, e, &score);
    if (options->why && e->bits != 0)
        why_print(e);
    if (options->grade && evaluation_has_grade(e))
        printf("correct:%zu\nperfidx:%.0f\n", score.valid, score.points.total);
    else if (options->grade)
        warnx("no grade is given, for the reason above");
}

void text_print_rules(const evaluation_t *e)
{
    for (size_t i = 0; i < e->violations.count; i++)
        puts(e->violations.items[i]);
    if (e->error != NULL)
        warnx("%s", e->error);
    else if (e->violations.count == 0)
        printf("%s follows the rules\n", e->source.file);
}
