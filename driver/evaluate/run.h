/* One allocator, built at this process's word size and ready to run. */
#ifndef DRIVER_RUN_H
#define DRIVER_RUN_H

#include "evaluation.h"

/* Whom to tell of what cannot wait for the evaluation, or is too large for it. */
typedef struct {
    void (*on_trace_start)(const options_t *options, const char *path);
    progress_t *on_shrink_progress;
    void (*on_batch_progress)(size_t done, size_t count, const char *next);
    void (*write_map)(const char *svg, const char *title, const layout_t *, const waste_t *);
} listener_t;

/* What is the same for every allocator. */
typedef struct {
    const options_t *options;
    const listener_t *listener;
    allocators_t peers;
    course_t course;   /* that --course names; the one evaluation of each process takes it */
    list_t paths;      /* of the allocators; none for the built-in one */
    list_t entries;    /* their names, if they are a class's */
    trace_set_t named; /* the traces that the user named */
} setup_t;

typedef struct {
    const setup_t *setup;
    evaluation_t *e; /* with its source, course and traces */
    build_t build;
    bool hung; /* at the other word size */

    /* run_prepare fills in the rest. */
    char *library, *folder;
    char *course_library; /* with the handout's memlib, if the course's conditions apply; or NULL */
    plan_t plan;          /* for a plain rerun */
} run_t;

run_t run_new(const setup_t *setup, evaluation_t *e);

/* Compiles and inspects the allocator. Returns false, with the evaluation's error set, if it is
 * not built. */
bool run_prepare(run_t *run);

/* The plan for a rerun, with the whole of the budget from now on. */
plan_t run_plan_with_budget(const run_t *run);

/* Returns whether the trace of this number can be read. */
bool run_load_trace(const run_t *run, size_t number, trace_t *trace, remark_t *remark);

/* Fills in the breaches. It needs no run_prepare, and sets the error if the file does not compile.
 */
void run_check_rules(run_t *run);

void run_free(run_t *run);

#endif
