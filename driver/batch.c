#include "batch.h"

#include <stdlib.h>
#include <unistd.h>

#include "driver/host/process.h"
#include "driver/host/scratch.h"
#include "driver/report/report.h"

enum { MOST_WORKERS = 4, ALLOCATORS_A_WORKER = 3, POLL_MILLISECONDS = 10, MOST_SAID = 1 << 20 };

typedef struct {
    child_t child;
    size_t number;
    char *answer; /* NULL while the worker is idle */
    char *log;
} worker_t;

/* A few versions of one file take turns, so that their speeds compare well. More than that share
 * out the processors. */
static size_t count_workers(size_t allocators)
{
    const long processors = sysconf(_SC_NPROCESSORS_ONLN);
    const size_t most = smaller_of(processors > 0 ? (size_t)processors : 1, MOST_WORKERS);
    return larger_of(smaller_of(allocators / ALLOCATORS_A_WORKER, most), 1);
}

static worker_t start(size_t number, const options_t *options, const trace_set_t *named)
{
    worker_t worker = {
        .number = number, .answer = scratch_path("verdict"), .log = scratch_path("log")};
    worker.child = process_fork();
    if (worker.child.pid != 0)
        return worker;
    process_redirect(STDOUT_FILENO, "/dev/null");
    process_redirect(STDERR_FILENO, worker.log);
    verdict_t verdict = examine(options->allocators.items[number], options, named);
    verdict_save(worker.answer, &verdict);
    exit(EXIT_SUCCESS);
}

/* Returns its verdict, and adds what it said to `said`. */
static verdict_t finish(worker_t *worker, int status, const options_t *options, list_t *said)
{
    char *const log = read_file(worker->log, MOST_SAID, NULL);
    list_add_lines(said, log != NULL ? log : "");
    const char *const name = options->allocators.items[worker->number];
    const char *const last_words =
        said->count != 0 ? said->items[said->count - 1] : "the driver was stopped";
    const verdict_t verdict = status == 0 ? verdict_load(worker->answer)
                                          : (verdict_t){.name = must_copy(name),
                                                        .file = must_copy(name),
                                                        .error = must_copy(last_words),
                                                        .trouble = true};
    free(log);
    free(worker->log);
    free(worker->answer);
    *worker = (worker_t){0};
    return verdict;
}

/* In the allocators' order, and once only however many said it. */
static void print_warnings(list_t *said, size_t count)
{
    list_t printed = {0};
    for (list_t *lines = said; lines < said + count; lines++) {
        for (size_t i = 0; i < lines->count; i++)
            if (!list_has(&printed, lines->items[i])) {
                list_add(&printed, lines->items[i]);
                fprintf(stderr, "%s\n", lines->items[i]);
            }
        list_free(lines);
    }
    list_free(&printed);
}

void batch_examine(const options_t *options, const trace_set_t *named, verdict_t *verdicts)
{
    const size_t count = options->allocators.count;
    const size_t worker_count = count_workers(count);
    worker_t workers[MOST_WORKERS] = {0};
    list_t *const said = must_calloc(count, sizeof *said);
    for (size_t started = 0, done = 0; done < count;) {
        for (worker_t *worker = workers; worker < workers + worker_count; worker++) {
            int status = 0;
            if (worker->answer == NULL && started < count) {
                report_progress(done, count, options->allocators.items[started]);
                *worker = start(started++, options, named);
            } else if (worker->answer != NULL &&
                       process_wait_for(worker->child, POLL_MILLISECONDS, &status)) {
                const size_t number = worker->number;
                verdicts[number] = finish(worker, status, options, &said[number]);
                done++;
            }
        }
    }
    report_progress(count, count, NULL);
    print_warnings(said, count);
    free(said);
}
