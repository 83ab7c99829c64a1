#include "twin.h"

#include <stdlib.h>
#include <unistd.h>

#include "driver/host/home.h"
#include "driver/host/process.h"
#include "driver/host/scratch.h"
#include "driver/report/report.h"
#include "driver/subject/compiler.h"

static const char JOB_VARIABLE[] = "MDRIVER_TWIN_JOB";

typedef struct {
    trial_mode_t mode;
    char *scratch;
    char *answer; /* the file for the verdict; NULL if nobody awaits it */
} job_t;

static void wire_job(wire_t wire, job_t *job, trial_t *trial)
{
    WIRE(wire, job->mode);
    wire_text(wire, &job->scratch);
    wire_text(wire, &job->answer);
    trial_wire(wire, trial);
    wire_close(wire);
}

static void start(trial_t *trial, trial_mode_t mode, const char *answer)
{
    char *const twin = home_twin();
    char *const path = scratch_path("job");
    job_t job = {.mode = mode, .scratch = must_copy(scratch_root()), .answer = must_copy(answer)};
    wire_job(wire_open(path, true), &job, trial);
    if (twin != NULL && setenv(JOB_VARIABLE, path, true) == 0)
        execv(twin, trial->options->argv);
    unsetenv(JOB_VARIABLE);
    free(job.scratch);
    free(job.answer);
    free(path);
    free(twin);
}

bool twin_run(trial_t *trial, trial_mode_t mode, verdict_t *verdict)
{
    char *const answer = scratch_path("verdict");
    const child_t child = process_fork();
    if (child.pid == 0) {
        if (mode != TRIAL_FULL)
            process_redirect(STDERR_FILENO, "/dev/null");
        start(trial, mode, answer);
        _exit(EXIT_SUCCESS);
    }
    /* In a full trial, a twin that gives up has said why. */
    if (process_wait(child) != 0 && mode == TRIAL_FULL)
        exit(EXIT_TROUBLE);
    const bool answered = access(answer, F_OK) == 0;
    if (answered)
        *verdict = verdict_load(answer);
    free(answer);
    return answered;
}

void twin_become(trial_t *trial)
{
    report_release_stdout();
    start(trial, TRIAL_FULL, NULL);
}

bool twin_is_serving(void)
{
    return getenv(JOB_VARIABLE) != NULL;
}

verdict_t twin_serve(const options_t *options)
{
    job_t job = {0};
    trial_t trial = {.options = options};
    wire_job(wire_open(getenv(JOB_VARIABLE), false), &job, &trial);
    unsetenv(JOB_VARIABLE);
    scratch_open(job.scratch);
    char *const error = trial_prepare(&trial);
    const bool possible = error == NULL || compiler_works();
    verdict_t verdict =
        error == NULL ? trial_run(&trial, job.mode) : trial_not_built(&trial, error);
    trial_free(&trial);
    free(job.scratch);
    if (job.answer == NULL)
        return verdict;
    if (possible)
        verdict_save(job.answer, &verdict);
    exit(EXIT_SUCCESS);
}
