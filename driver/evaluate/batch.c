#include "batch.h"

#include <stdlib.h>
#include <unistd.h>

#include "driver/os/process.h"
#include "driver/os/scratch.h"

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

static worker_t start(const setup_t *setup, size_t number)
{
    worker_t worker = {
        .number = number, .answer = scratch_path("evaluation"), .log = scratch_path("log")};
    worker.child = process_fork();
    if (worker.child.pid != 0)
        return worker;
    process_redirect(STDOUT_FILENO, "/dev/null");
    process_redirect(STDERR_FILENO, worker.log);
    evaluation_t e = evaluate(setup, setup->options->allocators.items[number]);
    evaluation_save(worker.answer, &e);
    exit(EXIT_SUCCESS);
}

/* A worker that ends early has met trouble of the driver's own, and has said what it was. */
static evaluation_t give_up(const char *name, const char *log)
{
    char *const said = read_file(log, MOST_SAID, NULL);
    list_t lines = {0};
    list_add(&lines, "the driver was stopped");
    list_add_lines(&lines, said != NULL ? said : "");
    list_add_each(&lines, scratch_problem(), NULL); /* its log may have had no room */
    const evaluation_t e = {.source = {.name = must_copy(name), .file = must_copy(name)},
                            .error = must_copy(lines.items[lines.count - 1]),
                            .trouble = true};
    list_free(&lines);
    free(said);
    return e;
}

void batch_evaluate(const setup_t *setup, evaluation_t *evaluations)
{
    char *const *const names = setup->options->allocators.items;
    const size_t count = setup->options->allocators.count;
    const size_t worker_count = count_workers(count);
    worker_t workers[MOST_WORKERS] = {0};
    for (size_t started = 0, done = 0; done < count;) {
        for (worker_t *worker = workers; worker < workers + worker_count; worker++) {
            int status = 0;
            if (worker->answer == NULL && started < count) {
                setup->listener->batch_goes_on(done, count, names[started]);
                *worker = start(setup, started++);
            } else if (worker->answer != NULL &&
                       process_wait_for(worker->child, POLL_MILLISECONDS, &status)) {
                evaluations[worker->number] = status == 0
                                                  ? evaluation_load(worker->answer)
                                                  : give_up(names[worker->number], worker->log);
                free(worker->log);
                free(worker->answer);
                *worker = (worker_t){0};
                done++;
            }
        }
    }
    setup->listener->batch_goes_on(count, count, NULL);
}
