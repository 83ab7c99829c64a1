/* Scripts search this output for "correct:", "perfidx:" and "Perf index", so each appears once. */
#include "report.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/util.h"

static const char CLEAR_LINE[] = "\r\033[K";

static FILE *document;

FILE *report_claim_stdout(void)
{
    document = fdopen(dup(STDOUT_FILENO), "w");
    if (document == NULL || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        err(EXIT_TROUBLE, "cannot write standard output");
    return document;
}

void report_release_stdout(void)
{
    if (document != NULL)
        dup2(fileno(document), STDOUT_FILENO);
}

const char *report_status(const verdict_t *verdict)
{
    static const char *const WORDS[] = {
        [STATUS_NOT_BUILT] = "not built", [STATUS_FAILED] = "failed", [STATUS_PASSED] = "passed"};
    return WORDS[verdict_status(verdict)];
}

int report_headline(const verdict_t *verdict, const char **text)
{
    *text = verdict_error(verdict) != NULL ? verdict_error(verdict) : "";
    size_t length = strcspn(*text, "\n");
    if (length != 0 && (*text)[length - 1] == ':' && (*text)[length] != '\0')
        length += 1 + strcspn(*text + length + 1, "\n"); /* it only introduces the next */
    return (int)length;
}

/* ---- Before the traces ---- */

static void say_formula(FILE *out, const constants_t *c)
{
    if (c->lesser)
        fputs("the lesser of utilization", out);
    else
        fprintf(out, "%g%% for utilization", 100 * c->util_weight);
    if (c->weighted)
        fprintf(out, " (%g%% to %g%%)", 100 * c->min_space, 100 * c->max_space);
    fputs(c->lesser ? " and speed" : ", the rest for speed", out);
    if (c->relative)
        fprintf(out, " (%g to %g of a reference allocator's: an estimate, with libc in its place)",
                c->min_speed, c->max_speed);
    else
        fprintf(out, " (%g to %g Kops)", c->min_speed / 1e3, c->max_speed / 1e3);
}

char *report_course(const subject_t *subject)
{
    const course_t *const course = &subject->course;
    if (course->folder == NULL)
        return NULL;
    const constants_t *const c = &course->constants;
    const bool unpacked = strcmp(subject->file, subject->source) != 0 &&
                          same_file(course->folder, subject->beside) && !subject->builtin;
    char *text = NULL;
    size_t length = 0;
    FILE *const out = must_have(open_memstream(&text, &length));
    fprintf(out, "From the handout in %s: alignment %" PRIu32 ", heap limit %.10g MiB",
            unpacked                           ? subject->name
            : strcmp(course->folder, ".") == 0 ? "this folder"
                                               : course->folder,
            c->alignment, (double)c->heap_limit / (1 << 20));
    if (course->traces.count != 0)
        fprintf(out, ", %zu traces", course->traces.count);
    fprintf(out, "%s%s\n%s: ", course->bits == 32 ? ", -m32" : "",
            course->ndebug ? ", -DNDEBUG" : "",
            course->scored ? "Its score" : "It has no score, so ours is used");
    say_formula(out, c);
    must_close(out, "a message");
    return text;
}

void report_team(const inspection_t *seen, bool required)
{
    const char(*const team)[INSPECTED_TEXT] = seen->team;
    if (required && (!seen->has_team || !*team[0] || !*team[1] || !*team[2]))
        warnx("warning: the course's driver needs a team with a name and a first member");
    if (!seen->has_team)
        return;
    printf("Team Name:%s\n", team[0]);
    printf("Member 1 :%s:%s\n", team[1], team[2]);
    if (*team[3] || *team[4])
        printf("Member 2 :%s:%s\n", team[3], team[4]);
}

/* ---- After them ---- */

static double kops(size_t requests, double seconds)
{
    return (double)requests / seconds / 1e3;
}

/* The driver cannot see another allocator's heap, so only mm.c has a utilization. */
static void print_figures(size_t who, bool valid, double util, size_t requests, double seconds,
                          double speed)
{
    if (valid && who == MM)
        printf(" %5.1f%%", 100 * util);
    else
        printf(" %6s", "-");
    if (valid)
        printf(" %8zu %12.9f %8.0f", requests, seconds, speed);
    else
        printf(" %8s %12s %8s", "-", "-", "-");
}

static void print_table(size_t who, const outcome_t *outcomes, size_t count, const score_t *score)
{
    printf("\nResults for %s malloc:\n", who == MM ? "mm" : "libc");
    printf("%5s %5s %6s %8s %12s %8s  name\n", "trace", "valid", "util", "ops", "secs", "Kops");
    for (size_t i = 0; i < count; i++) {
        const outcome_t *const outcome = &outcomes[i];
        const bool valid = outcome->kind == OUTCOME_VALID;
        printf("%2zu %8s", i,
               valid                                           ? "yes"
               : who == MM && outcome->kind != OUTCOME_SKIPPED ? "no"
                                                               : "-");
        print_figures(who, valid, score_util(outcome), outcome->requests, outcome->seconds[who],
                      valid ? kops(outcome->requests, outcome->seconds[who]) : 0);
        printf("  %s\n", path_name(outcome->path));
    }
    printf("%-11s", "Total");
    print_figures(who, score->requests != 0, score->util, score->requests, score->seconds[who],
                  score->speed[who] / 1e3);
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
        printf(" %s\n", path_name(outcome->path));
    }
    for (size_t who = 0; who < allocators->count; who++)
        printf("%*.0f ", column_width(&all[who]), exp(mean_log[who]));
    printf(" geometric mean\n");
    for (size_t who = 0; who < allocators->count; who++)
        printf("%*.2f ", column_width(&all[who]), exp(mean_log[MM] - mean_log[who]));
    printf(" mm's speed over each\n");
}

static void print_score(const verdict_t *verdict, const score_t *score)
{
    const char *const sign = verdict->constants.lesser ? "&" : "+";
    printf("Perf index = %.0f (util) %s %.0f (thru) = %.0f/100\n", score->util_points, sign,
           score->thru_points, score->points);
    printf("Against libc: %.0f (util) %s %.0f (thru) = %.0f/100, at %.2f times libc's %.0f Kops\n",
           score->util_points, sign, score->libc_thru_points, score->libc_points,
           score->speed[MM] / score->speed[LIBC], score->speed[LIBC] / 1e3);
}

static void print_tables(const options_t *options, const verdict_t *verdict, const score_t *score)
{
    allocators_t timed = options->plan.allocators;
    timed.count = verdict->timed;
    if (options->show_libc)
        print_table(LIBC, verdict->outcomes, verdict->count, score);
    if (options->show_table || options->show_libc)
        print_table(MM, verdict->outcomes, verdict->count, score);
    if ((options->show_libc || timed.count > FIRST_PEER) && score->valid != 0)
        print_comparison(&timed, verdict->outcomes, verdict->count, score->valid);
}

void report_verdict(const options_t *options, const verdict_t *verdict)
{
    const score_t score = verdict_score(verdict);
    const bool withheld = options->grade && (!verdict->gradable || verdict->trouble);
    for (size_t i = 0; i < verdict->breaches.count; i++)
        warnx("warning: against the rules: %s", verdict->breaches.items[i]);
    if (verdict->bits == 0) {
        fprintf(stderr, "%s\n", verdict->error);
        printf("\nAllocator: %s, not built\n", verdict->file);
    } else {
        print_tables(options, verdict, &score);
        printf("\nAllocator: %s, %s%" PRIu32 "-bit\n", verdict->file,
               verdict->builtin ? "built in, " : "", verdict->bits);
    }
    if (verdict_status(verdict) != STATUS_PASSED)
        printf("Terminated with %zu errors\n", larger_of(score.errors, 1));
    else if (!withheld && score.valid != 0)
        print_score(verdict, &score);
    if (verdict->appendix != NULL)
        fputs(verdict->appendix, stdout);
    if (withheld && !verdict->trouble)
        warnx("no grade is given without the whole set of traces");
    else if (options->grade && !withheld)
        printf("correct:%zu\nperfidx:%.0f\n", score.valid, score.points);
}

/* ---- Progress ---- */

void report_progress(size_t done, size_t count, const char *next)
{
    if (!isatty(STDERR_FILENO))
        return;
    fputs(CLEAR_LINE, stderr);
    if (next != NULL)
        fprintf(stderr, "%zu of %zu done; judging %.50s", done, count, next);
}

void report_shrinking(size_t requests, size_t attempts)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%sShrinking: %zu requests after %zu attempts", CLEAR_LINE, requests,
                attempts);
}

void report_shrunk(const char *path, size_t before, shrunk_t shrunk)
{
    if (isatty(STDERR_FILENO))
        fputs(CLEAR_LINE, stderr);
    if (shrunk.requests == 0)
        warnx("the failure did not repeat, so %s was not written", path);
    else
        printf("Shrank %zu requests to %zu, in %s\n", before, shrunk.requests, path);
    if (shrunk.cut_short != 0)
        printf("The search was ended after %g s, so a shorter trace may fail too.\n",
               shrunk.cut_short);
    if (shrunk.heap_limit != 0)
        printf("It fills the heap under --heap %zu.\n", shrunk.heap_limit);
}
