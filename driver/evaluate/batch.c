#include "batch.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/os/process.h"
#include "driver/os/scratch.h"

enum {
    MAX_WORKERS = 4,
    ALLOCATORS_PER_WORKER = 3,
    POLL_MILLISECONDS = 10,
    MAX_LOG_BYTES = 1 << 20
};

typedef struct {
    child_t child;
    size_t number;
    char *folder; /* holds all the worker's files; NULL while the worker is idle */
    char *result_path, *log;
} worker_t;

/* Up to five allocators, which are often versions of one file, run one at a time, so that their
 * speeds can be compared. Larger batches use several CPUs. */
static size_t count_workers(size_t allocators)
{
    const long processors = sysconf(_SC_NPROCESSORS_ONLN);
    const size_t most = smaller_of(processors > 0 ? (size_t)processors : 1, MAX_WORKERS);
    return larger_of(smaller_of(allocators / ALLOCATORS_PER_WORKER, most), 1);
}

static worker_t start(const setup_t *setup, size_t number)
{
    worker_t worker = {.number = number, .folder = scratch_folder("worker")};
    worker.result_path = path_join(worker.folder, "evaluation");
    worker.log = path_join(worker.folder, "log");
    worker.child = process_fork();
    if (worker.child.pid != 0)
        return worker;
    process_redirect(STDOUT_FILENO, "/dev/null");
    process_redirect(STDERR_FILENO, worker.log);
    scratch_open(worker.folder);
    evaluation_t e = evaluate(setup, number);
    evaluation_save(worker.result_path, &e);
    exit(EXIT_SUCCESS);
}

/* The evaluation for a worker that ended early. That means an error in the driver, not in the
 * allocator, and the last line of the worker's log is the error message. */
static evaluation_t failed_evaluation(const char *name, const char *log)
{
    char *const output = read_file(log, MAX_LOG_BYTES, NULL);
    list_t lines = {0};
    list_add(&lines, "the driver's process for this allocator ended without a result");
    list_add_lines(&lines, output != NULL ? output : "");
    /* The disk may have been too full for the log. */
    list_add_each(&lines, scratch_problem(), NULL);
    const evaluation_t e = {.source = {.name = must_copy(name), .file = must_copy(name)},
                            .error = must_copy(lines.items[lines.count - 1]),
                            .trouble = true};
    list_free(&lines);
    free(output);
    return e;
}

static evaluation_t finish(worker_t *worker, int status, const char *name)
{
    const evaluation_t e =
        status == 0 ? evaluation_load(worker->result_path) : failed_evaluation(name, worker->log);
    scratch_remove(worker->folder);
    free(worker->folder);
    free(worker->result_path);
    free(worker->log);
    *worker = (worker_t){0};
    return e;
}

static bool have_same_traces(const evaluation_t *a, const evaluation_t *b)
{
    bool same = a->traces.paths.count == b->traces.paths.count;
    for (size_t i = 0; same && i < a->traces.paths.count; i++)
        same =
            strcmp(path_name(a->traces.paths.items[i]), path_name(b->traces.paths.items[i])) == 0 &&
            (a->bits == 0 || b->bits == 0 ||
             (a->outcomes[i].requests == b->outcomes[i].requests &&
              a->outcomes[i].peak_bytes == b->outcomes[i].peak_bytes &&
              a->outcomes[i].remark.weight == b->outcomes[i].remark.weight));
    return same;
}

/* Exits if the new evaluation is graded differently from any earlier one. An evaluation with no
 * traces has no known course, and is skipped. */
static void require_one_formula(const evaluation_t *all, size_t count, const evaluation_t *new)
{
    for (const evaluation_t *old = all; old < all + count && new->traces.paths.count != 0; old++) {
        const char *const difference = course_difference(&old->course, &new->course);
        if (old->traces.paths.count == 0 || (difference == NULL && have_same_traces(old, new)))
            continue;
        const evaluation_t *const with_handout = new->course.folder != NULL ? new : old;
        const evaluation_t *const other = with_handout == new ? old : new;
        errx(EXIT_TROUBLE,
             "%s comes with a handout, and %s comes with %s. They would be graded differently, "
             "because they differ in %s. Give the course's handout with --course",
             with_handout->source.name, other->source.name,
             other->course.folder != NULL ? "another" : "none",
             difference != NULL ? difference : "their traces");
    }
}

void batch_evaluate(const setup_t *setup, evaluation_t *evaluations)
{
    char *const *const names =
        setup->entries.count != 0 ? setup->entries.items : setup->paths.items;
    const size_t count = setup->paths.count;
    const size_t worker_count = count_workers(count);
    worker_t workers[MAX_WORKERS] = {0};
    for (size_t started = 0, done = 0; done < count;) {
        for (worker_t *worker = workers; worker < workers + worker_count; worker++) {
            int status = 0;
            const size_t number = worker->number;
            if (worker->folder == NULL && started < count) {
                setup->listener->on_batch_progress(done, count, names[started]);
                *worker = start(setup, started++);
            } else if (worker->folder != NULL &&
                       process_wait_for(worker->child, POLL_MILLISECONDS, &status)) {
                evaluations[number] = finish(worker, status, names[number]);
                if (setup->options->course == NULL)
                    require_one_formula(evaluations, count, &evaluations[number]);
                done++;
            }
        }
    }
    setup->listener->on_batch_progress(count, count, NULL);
}
