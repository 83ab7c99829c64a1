/* Builds one allocator at this process's word size, and prepares it for running traces. */
#ifndef DRIVER_RUN_H
#define DRIVER_RUN_H

#include "evaluation.h"

/* Callbacks for output that cannot wait until the evaluation is complete (progress messages), or
 * that is too large to store in it (the heap map). */
typedef struct {
    void (*on_trace_start)(const options_t *options, const char *path);
    progress_t *on_shrink_progress;
    void (*on_batch_progress)(size_t done, size_t count, const char *next);
    void (*write_map)(const char *svg, const char *title, const layout_t *, const waste_t *);
} listener_t;

/* The settings that all the allocators share. */
typedef struct {
    const options_t *options;
    const listener_t *listener;
    allocators_t peers;
    course_t course;   /* from --course; each process's evaluation takes ownership of it */
    list_t paths;      /* the allocators' paths; empty for the built-in one */
    list_t entries;    /* the submissions' names, under --class */
    trace_set_t named; /* the traces that the user named */
} setup_t;

typedef struct {
    const setup_t *setup;
    evaluation_t *e; /* its source, course and traces must be set */
    build_t build;
    bool hung; /* the allocator hung at the other word size */

    /* run_prepare fills in the rest. */
    char *library, *folder;
    /* Includes the handout's memlib; NULL unless the course's conditions apply. */
    char *course_library;
    plan_t plan; /* the default settings for running a trace: no output, deadline or timing */
} run_t;

run_t run_new(const setup_t *setup, evaluation_t *e);

/* Compiles and inspects the allocator. Returns false, and sets the evaluation's error, if it cannot
 * be built or loaded. */
bool run_prepare(run_t *run);

/* The plan for a rerun, with a deadline of the full --budget from now. */
plan_t run_plan_with_budget(const run_t *run);

/* Loads the trace with this index. Returns false if it cannot be read. */
bool run_load_trace(const run_t *run, size_t number, trace_t *trace, remark_t *remark);

/* Fills in the evaluation's rule violations, or its error if the file does not compile. This can be
 * called without run_prepare. */
void run_check_rules(run_t *run);

void run_free(run_t *run);

#endif
