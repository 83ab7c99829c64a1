/* One allocator, at this process's word size, on each of its traces. */
#ifndef DRIVER_TRIAL_H
#define DRIVER_TRIAL_H

#include "driver/run/inspect.h"
#include "driver/run/verdict.h"
#include "driver/trace/sets.h"
#include "options.h"

typedef enum {
    TRIAL_FULL,        /* check, time and explain */
    TRIAL_COUNT,       /* only find, in silence, which traces pass */
    TRIAL_UNTIL_FAULT, /* the same, but stop at the first that does not */
} trial_mode_t;

typedef struct trial trial_t;
struct trial {
    const options_t *options;
    subject_t subject;
    trace_set_t traces;
    double deadline;
    /* What a trial at the other word size has been through. */
    bool hung;
    size_t announced; /* traces whose warnings are printed */
    bool introduced;  /* the team is printed */

    /* Asked at a full trial's first fault, before a word of it is said. True ends the trial. */
    bool (*gives_way)(trial_t *trial, size_t trace);

    char *library, *folder;
    inspection_t inspection;
    plan_t plan;
};

/* Compiles and inspects the allocator. Returns NULL, or why it is not built for the caller to free.
 */
char *trial_prepare(trial_t *trial);

/* Runs a prepared trial. */
verdict_t trial_run(trial_t *trial, trial_mode_t mode);

/* The verdict on an allocator that never ran. It takes the error. */
verdict_t trial_not_built(const trial_t *trial, char *error);

void trial_wire(wire_t wire, trial_t *trial); /* all that comes before `gives_way` */
void trial_free(trial_t *trial);

#endif
