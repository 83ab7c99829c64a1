#include "examine.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/report/quote.h"
#include "driver/report/report.h"
#include "driver/subject/compile.h"
#include "driver/subject/compiler.h"
#include "twin.h"

#define NEEDS_32                                                                                   \
    "a compiler that takes -m32 (on Debian and Ubuntu, install gcc-multilib and run make again)"

/* What trying 32 bits found, when the allocator failed as 64-bit. */
static enum { NARROW_NO_BETTER, NARROW_BETTER, NARROW_IMPOSSIBLE } narrow;

/* ---- The allocator, its course and its traces ---- */

static void name_build(trial_t *trial, uint32_t bits)
{
    const options_t *const options = trial->options;
    subject_t *const subject = &trial->subject;
    size_t length = 0;
    free(subject->command);
    FILE *const out = must_have(open_memstream(&subject->command, &length));
    if (!subject->builtin) {
        fputs(*subject->name == '-' ? " ./" : " ", out);
        quote_shell(out, subject->name);
    }
    if (options->course != NULL) {
        fputs(" --course ", out);
        quote_shell(out, options->course);
    }
    if (bits != NATIVE_BITS || options->bits != 0 || subject->course.bits == 32)
        fprintf(out, " --bits %u", (unsigned)bits);
    if (options->debug)
        fputs(" --debug", out);
    must_close(out, "a command");
}

static char *find_course(subject_t *subject, const options_t *options)
{
    if (options->course != NULL)
        return course_read(options->course, &subject->course);
    if (!subject->builtin && course_is_handout(subject->beside))
        return course_read(subject->beside, &subject->course);
    subject->course = course_ours();
    return NULL;
}

static trace_set_t choose_traces(const course_t *course, const options_t *options,
                                 const trace_set_t *named)
{
    trace_set_t set = {0};
    for (size_t i = 0; i < named->paths.count; i++) {
        list_add(&set.paths, named->paths.items[i]);
        list_add(&set.sources, named->sources.items[i]);
    }
    if (set.paths.count == 0 && course->folder == NULL)
        set = sets_choose(options->folder);
    else if (set.paths.count == 0)
        set = sets_choose_listed(options->folder, course->folder, course->trace_folder,
                                 &course->traces);
    if (set.warning != NULL)
        warnx("warning: %s", set.warning);
    options_check_outputs(options, &set.paths);
    return set;
}

/* ---- The word size ---- */

static verdict_t run_here(trial_t *trial)
{
    name_build(trial, NATIVE_BITS);
    char *const error = trial_prepare(trial);
    return error == NULL ? trial_run(trial, TRIAL_FULL) : trial_not_built(trial, error);
}

static bool run_narrow(trial_t *trial, verdict_t *verdict)
{
    name_build(trial, 32);
    if (trial->options->plan.in_process)
        twin_become(trial);
    else if (twin_run(trial, TRIAL_FULL, verdict)) {
        if (trial->options->peer_count != 0)
            warnx("warning: --vs is left out for %s, which runs as 32-bit", trial->subject.file);
        return true;
    }
    return false;
}

static size_t count_failures(const verdict_t *verdict)
{
    const score_t score = verdict_score(verdict);
    return score.errors - score.refused;
}

static bool has_time(const trial_t *trial)
{
    return trial->deadline == 0 || seconds_now() < trial->deadline;
}

/* If it fails at both sizes, the one at which it fails less shows the bugs that matter. */
static bool does_better_narrow(trial_t *trial, size_t failed_trace)
{
    const char *const file = trial->subject.file;
    verdict_t theirs = {0};
    if (!has_time(trial))
        return false;
    if (!twin_run(trial, TRIAL_COUNT, &theirs)) {
        narrow = NARROW_IMPOSSIBLE;
        return false;
    }
    const size_t failures = count_failures(&theirs);
    if (theirs.bits != 0 && failures == 0) {
        narrow = NARROW_BETTER;
        warnx("warning: %s passes as 32-bit but fails %s as 64-bit (--bits 64 shows how)", file,
              path_name(trial->traces.paths.items[failed_trace]));
    } else if (verdict_score(&theirs).valid > failed_trace && has_time(trial)) {
        verdict_t ours = trial_run(trial, TRIAL_COUNT);
        if (count_failures(&ours) > failures) {
            narrow = NARROW_BETTER;
            warnx("warning: %s fails %zu traces as 64-bit, and %zu as 32-bit", file,
                  count_failures(&ours), failures);
        }
        verdict_free(&ours);
    }
    verdict_free(&theirs);
    return narrow == NARROW_BETTER;
}

static void warn_if_narrow_fails(trial_t *trial)
{
    const char *const file = trial->subject.file;
    verdict_t theirs = {0};
    if (!twin_run(trial, TRIAL_UNTIL_FAULT, &theirs))
        return;
    if (theirs.bits == 0)
        warnx("warning: %s passes as 64-bit but does not build as 32-bit (--bits 32 shows why)",
              file);
    else if (count_failures(&theirs) != 0 && has_time(trial))
        warnx("warning: %s passes as 64-bit but fails %s as 32-bit (--bits 32 shows how)", file,
              path_name(theirs.outcomes[theirs.count - 1].path));
    verdict_free(&theirs);
}

static bool builds_narrow(trial_t *trial)
{
    verdict_t theirs = {0};
    const bool tried = twin_run(trial, TRIAL_UNTIL_FAULT, &theirs);
    narrow = !tried ? NARROW_IMPOSSIBLE : theirs.bits != 0 ? NARROW_BETTER : NARROW_NO_BETTER;
    if (narrow == NARROW_BETTER)
        warnx("warning: %s builds as 32-bit but not as 64-bit (--bits 64 shows why)",
              trial->subject.file);
    verdict_free(&theirs);
    return narrow == NARROW_BETTER;
}

static verdict_t run_at_either_size(trial_t *trial)
{
    trial->gives_way = does_better_narrow;
    verdict_t verdict = run_here(trial);
    if (verdict.bits == 0 ? builds_narrow(trial) : narrow == NARROW_BETTER) {
        verdict_free(&verdict);
        if (!run_narrow(trial, &verdict))
            errx(EXIT_TROUBLE, "the 32-bit driver gave no verdict");
    } else if (narrow == NARROW_IMPOSSIBLE) {
        warnx("warning: 32-bit was not tried: that needs " NEEDS_32);
    } else if (count_failures(&verdict) == 0 && verdict_score(&verdict).valid != 0) {
        warn_if_narrow_fails(trial);
    }
    return verdict;
}

static verdict_t run_at_right_size(trial_t *trial)
{
    const options_t *const options = trial->options;
    const uint32_t bits = options->bits != 0 ? options->bits : trial->subject.course.bits;
    verdict_t verdict = {0};
    if (bits == 0 && NATIVE_BITS == 64 && !options->plan.in_process)
        return run_at_either_size(trial);
    if (bits == 32 && NATIVE_BITS == 64) {
        if (run_narrow(trial, &verdict))
            return verdict;
        if (options->bits != 0)
            errx(EXIT_TROUBLE, "--bits 32 needs " NEEDS_32);
        warnx("warning: the handout builds with -m32, but 32-bit was not tried: that "
              "needs " NEEDS_32);
    } else if (bits == 64 && NATIVE_BITS == 32) {
        warnx("warning: the handout is for 64-bit, but this driver was built as 32-bit");
    }
    return run_here(trial);
}

/* ---- The whole ---- */

/* Compiler output would only hide that the file is for another lab. */
static void prefer_plain_reason(const subject_t *subject, verdict_t *verdict)
{
    char *const sentence = subject_foreign(subject);
    if (sentence != NULL) {
        free(verdict->error);
        verdict->error = sentence;
        verdict->trouble = false;
    }
}

verdict_t examine(const char *operand, const options_t *options, const trace_set_t *named)
{
    const double budget = options->plan.budget;
    trial_t trial = {.options = options, .deadline = budget != 0 ? seconds_now() + budget : 0};
    subject_t *const subject = &trial.subject;
    verdict_t verdict;
    char *error = subject_find(operand, subject);
    if (error != NULL) {
        verdict = trial_not_built(&trial, error);
        verdict.trouble = access(operand, R_OK) != 0;
    } else if ((error = find_course(subject, options)) != NULL) {
        verdict = trial_not_built(&trial, error);
        verdict.trouble = true;
    } else {
        char *const taken = report_course(subject);
        if (taken != NULL)
            puts(taken);
        if (subject_is_stale(subject))
            warnx("warning: %s has changed since make built it in", subject->file);
        if (options->debug)
            list_add_lines(&subject->flags, "-O0\n-g3\n-DMM_DEBUG");
        trial.traces = choose_traces(&subject->course, options, named);
        if (trial.traces.stand_in)
            list_free(&subject->course.traces); /* a name in common gives no claim to its limit */
        verdict = run_at_right_size(&trial);
        verdict.course = taken;
        verdict.trouble = verdict.bits == 0 && !compiler_works();
    }
    if (verdict.bits == 0)
        prefer_plain_reason(subject, &verdict);
    trial_free(&trial);
    return verdict;
}

int examine_rules(const char *operand, const options_t *options)
{
    subject_t subject;
    list_t breaches = {0};
    char *error = subject_find(operand, &subject);
    if (error == NULL)
        error = find_course(&subject, options);
    if (error == NULL && !subject_breaches(&subject, &breaches) &&
        subject_compile(&subject, NULL, &error) != NULL)
        error = must_copy("--rules needs readelf and nm, from binutils");
    if (error != NULL)
        errx(EXIT_TROUBLE, "%s", error);

    const int status = breaches.count == 0 ? EXIT_SUCCESS : EXIT_FAULT;
    for (size_t i = 0; i < breaches.count; i++)
        puts(breaches.items[i]);
    if (status == EXIT_SUCCESS)
        printf("%s keeps the rules\n", subject.file);
    list_free(&breaches);
    subject_free(&subject);
    return status;
}
