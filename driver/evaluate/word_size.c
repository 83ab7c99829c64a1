#include "word_size.h"

#include <err.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/os/home.h"
#include "driver/os/output.h"
#include "driver/os/process.h"
#include "driver/os/scratch.h"
#include "driver/replay/sandbox.h"
#include "find_causes.h"
#include "run_traces.h"

static const char JOB_VARIABLE[] = "MDRIVER_32_JOB";
static const uint32_t ANY_FAILURES = UINT32_MAX;

/* mdriver-32 either saves an evaluation and exits with 0, or exits with one of these. */
enum { EXIT_NO_BETTER = 3, EXIT_FAILS_DIFFERENTLY, EXIT_BETTER, EXIT_CANNOT_RUN };

typedef struct {
    char *scratch, *result_path;
    /* The 32-bit result is used only if it builds and fails fewer traces than this; with a count of
     * ANY_FAILURES it is always used. */
    failures_t to_beat;
    bool count_only; /* only report whether it does better, without an evaluation */
    bool hung;
} job_32_t;

static void serialize_job(const char *path, bool writing, job_32_t *job, evaluation_t *e)
{
    const stream_t stream = serialize_open(path, writing);
    serialize_text(stream, &job->scratch);
    serialize_text(stream, &job->result_path);
    SERIALIZE(stream, job->to_beat);
    SERIALIZE(stream, job->count_only);
    SERIALIZE(stream, job->hung);
    source_serialize(stream, &e->source);
    course_serialize(stream, &e->course);
    sets_serialize(stream, &e->traces);
    serialize_close(stream);
}

static void finish(run_t *run)
{
    if (run->e->bits != 0) {
        find_causes(run);
        run_check_rules(run);
    }
    run_free(run);
}

/* ---- In the 64-bit driver ---- */

/* Returns only if mdriver-32 is missing or cannot run. */
static void exec_driver_32(const options_t *options, job_32_t job, evaluation_t *e)
{
    char *const program = home_driver_32();
    char *const path = scratch_path("job");
    job.scratch = must_copy(scratch_root());
    serialize_job(path, true, &job, e);
    if (program != NULL && setenv(JOB_VARIABLE, path, true) == 0)
        execv(program, options->argv);
    unsetenv(JOB_VARIABLE);
    free(job.scratch);
    free(path);
    free(program);
}

/* Returns mdriver-32's exit status. If that is 0, `*e` has been replaced by the 32-bit
 * evaluation. */
static int run_as_32_bit(const options_t *options, job_32_t job, evaluation_t *e)
{
    if (options->no_fork) { /* a debugger follows exec, but not fork */
        output_release_stdout();
        exec_driver_32(options, job, e);
        return EXIT_CANNOT_RUN;
    }
    job.result_path = scratch_path("evaluation");
    const child_t child = process_fork();
    if (child.pid == 0) {
        exec_driver_32(options, job, e);
        _exit(EXIT_CANNOT_RUN);
    }
    int status = process_wait(child);
    if (status == 0) {
        evaluation_free(e);
        *e = evaluation_load(job.result_path);
    }
    free(job.result_path);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_TROUBLE;
}

/* Exceeding the total time limit does not suggest that the word size is wrong. */
static bool may_need_other_size(const evaluation_t *e)
{
    for (size_t i = 0; i < evaluation_outcome_count(e); i++)
        if (e->outcomes[i].kind == OUTCOME_FAILED && e->outcomes[i].result.fault.kind != FAULT_SLOW)
            return true;
    return e->bits == 0;
}

static bool has_hung(const evaluation_t *e)
{
    for (size_t i = 0; i < evaluation_outcome_count(e); i++)
        if (e->outcomes[i].result.fault.kind == FAULT_HANG)
            return true;
    return false;
}

/* Tries 32-bit. If the allocator fails fewer traces there, replaces `*e` and returns true. The size
 * with fewer failures is more likely to show the real bugs. */
static bool is_better_as_32_bit(const options_t *options, evaluation_t *e)
{
    failures_t to_beat = run_failures(e);
    const word_size_note_t note = {SIZE_BETTER_AS_32, to_beat.count, to_beat.trace};
    if (e->bits == 0)
        to_beat.count = (uint32_t)e->traces.paths.count + 1;
    int status = run_as_32_bit(options, (job_32_t){.to_beat = to_beat, .hung = has_hung(e)}, e);
    if (status == EXIT_SUCCESS)
        e->size_note = note;
    else if (status == EXIT_FAILS_DIFFERENTLY)
        e->size_note.kind = SIZE_FAILS_DIFFERENTLY;
    else if (status == EXIT_CANNOT_RUN)
        e->size_note.kind = SIZE_32_NOT_TRIED;
    return status == EXIT_SUCCESS;
}

static bool passes_as_32_bit(const options_t *options, evaluation_t *e)
{
    const job_32_t job = {.to_beat.count = 1, .count_only = true, .hung = has_hung(e)};
    return run_as_32_bit(options, job, e) == EXIT_BETTER;
}

static bool passes_as_64_bit(const setup_t *setup, const evaluation_t *e)
{
    evaluation_t other = {.source = e->source, .course = e->course, .traces = e->traces};
    run_t run = run_new(setup, &other);
    run.hung = has_hung(e);
    const bool passes = run_prepare(&run) && run_count_failures(&run, PASS_LAST, 1).count == 0;
    run_free(&run);
    free(other.error);
    free(other.warnings);
    return passes;
}

void word_size_evaluate(const setup_t *setup, evaluation_t *e)
{
    const options_t *const options = setup->options;
    const uint32_t bits = options->bits != 0 ? options->bits : e->course.bits;
    const bool tries_other =
        options->bits == 0 && NATIVE_BITS == 64 && !options->no_fork && !e->course.since_2014;
    if (bits == 32 && NATIVE_BITS == 64) {
        int status = run_as_32_bit(options, (job_32_t){.to_beat.count = ANY_FAILURES}, e);
        if (status == EXIT_SUCCESS && tries_other && may_need_other_size(e) &&
            passes_as_64_bit(setup, e))
            e->size_note.kind = SIZE_PASSES_AT_OTHER;
        if (status == EXIT_SUCCESS)
            return;
        if (status != EXIT_CANNOT_RUN) /* mdriver-32 has printed the error */
            exit(EXIT_TROUBLE);
        if (options->bits != 0)
            errx(EXIT_TROUBLE, "--bits 32 needs " NEEDS_32);
    }
    if (bits != 0 && bits != NATIVE_BITS)
        e->size_note.kind = SIZE_COURSE_UNAVAILABLE;

    run_t run = run_new(setup, e);
    char *const held = tries_other && bits == 0 ? scratch_path("output") : NULL;
    if (run_prepare(&run)) {
        run.plan.held_output = held; /* so that the user sees the output of only one word size */
        run_traces(&run);
    }
    const bool should_try_other = tries_other && may_need_other_size(e);
    if (should_try_other && bits == 64 && passes_as_32_bit(options, e))
        e->size_note.kind = SIZE_PASSES_AT_OTHER;
    if (should_try_other && bits == 0 && is_better_as_32_bit(options, e)) {
        run_free(&run);
    } else {
        sandbox_show_held_output(&run.plan);
        finish(&run);
    }
    free(held);
}

/* ---- In mdriver-32 ---- */

bool word_size_has_job(void)
{
    return getenv(JOB_VARIABLE) != NULL;
}

static void exit_unless_fewer(failures_t failures, failures_t to_beat)
{
    if (failures.count < to_beat.count)
        return;
    const bool further = failures.trace != to_beat.trace ? failures.trace > to_beat.trace
                                                         : failures.calls > to_beat.calls;
    exit(further ? EXIT_FAILS_DIFFERENTLY : EXIT_NO_BETTER);
}

evaluation_t word_size_do_job(const setup_t *setup)
{
    job_32_t job = {0};
    evaluation_t e = {0};
    serialize_job(getenv(JOB_VARIABLE), false, &job, &e);
    unsetenv(JOB_VARIABLE);
    scratch_open(job.scratch);
    free(job.scratch);

    run_t run = run_new(setup, &e);
    run.hung = job.hung;
    const bool built = run_prepare(&run);
    if (!built && job.result_path != NULL && !compiler_works())
        exit(EXIT_CANNOT_RUN);
    const bool competes = job.to_beat.count != ANY_FAILURES;
    if (competes && !built)
        exit(EXIT_NO_BETTER);
    if (job.count_only)
        exit(run_count_failures(&run, PASS_LAST, 1).count == 0 ? EXIT_BETTER : EXIT_NO_BETTER);
    char *const held = competes ? scratch_path("output-32") : NULL;
    if (competes) /* a quick run without timing, in case 32-bit is no better */
        exit_unless_fewer(run_count_failures(&run, PASS_SECOND, job.to_beat.count), job.to_beat);
    run.plan.held_output = held;
    if (built)
        run_traces(&run);
    exit_unless_fewer(run_failures(&e), job.to_beat);
    sandbox_show_held_output(&run.plan);
    finish(&run);
    free(held);
    if (job.result_path == NULL)
        return e;
    evaluation_save(job.result_path, &e);
    exit(EXIT_SUCCESS);
}
