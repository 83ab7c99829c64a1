/* All that is known of one allocator once it has run: data, which report/ puts into words. */
#ifndef DRIVER_EVALUATION_H
#define DRIVER_EVALUATION_H

#include "driver/allocator/source.h"
#include "driver/analyze/profile.h"
#include "driver/analyze/waste.h"
#include "driver/course/score.h"
#include "driver/diagnose/dedupe.h"
#include "driver/diagnose/shrink.h"
#include "driver/replay/inspect.h"
#include "driver/trace/sets.h"

typedef enum {
    OUTCOME_VALID,
    OUTCOME_FAILED,  /* by the allocator */
    OUTCOME_NO_TIME, /* it was not run, since the allocator had spent its budget */
    OUTCOME_REFUSED, /* the file is at fault */
    OUTCOME_SKIPPED, /* it is past our limits, and counts for nothing */
} outcome_kind_t;

/* What came of one trace. */
typedef struct {
    outcome_kind_t kind;
    remark_t remark; /* on its file */
    wide_t requests, peak_bytes;
    result_t result;
    repeat_t repeat; /* of a failure */
    clues_t *clues;  /* to a failure that is no repeat, or NULL */
    waste_t *waste;  /* under --why, or of a heap that ran full; else NULL */
} outcome_t;

#define NEEDS_32                                                                                   \
    "a compiler that takes -m32 (on Debian and Ubuntu, install gcc-multilib and run make again)"

typedef struct {
    enum {
        SIZE_AS_EXPECTED,
        SIZE_BETTER_AS_32,   /* than as 64-bit */
        SIZE_32_NOT_TRIED,   /* after a failure, since this machine cannot */
        SIZE_NOT_THE_COURSES /* likewise */
    } kind;
    uint32_t failures, first_failure; /* as 64-bit; none if it was not built */
} size_note_t;

typedef struct {
    source_t source;
    course_t course;
    trace_set_t traces;
    uint32_t bits; /* 0 if it was not built */
    char *error;   /* why not */
    bool trouble;  /* that error is the user's or the machine's, not the allocator's */
    size_note_t size_note;
    inspection_t inspection;
    bool rules_checked;
    list_t breaches;
    uint32_t timed;      /* how many allocators the results have seconds for */
    outcome_t *outcomes; /* for each trace; NULL if it was not built */
    profile_t profile;   /* under --why */
    bool shrink_tried;
    shrunk_t shrunk;
} evaluation_t;

/* After any error only the counts mean anything, and the points are 0. */
typedef struct {
    size_t valid, errors, refused;
    totals_t totals[MAX_ALLOCATORS];
    points_t points;
    points_t libc_points; /* with full marks at libc's speed */
} score_t;

static inline bool outcome_is_failure(const outcome_t *outcome)
{
    return outcome->kind == OUTCOME_FAILED || outcome->kind == OUTCOME_NO_TIME;
}

double outcome_util(const outcome_t *outcome);
double outcome_kops(const outcome_t *outcome, size_t who); /* thousands of requests a second */

size_t evaluation_outcome_count(const evaluation_t *e);

/* Those that score it: ours, if the handout's traces were not found. */
constants_t evaluation_constants(const evaluation_t *e);

score_t evaluation_score(const evaluation_t *e);
bool evaluation_passed(const evaluation_t *e);

void evaluation_save(const char *path, evaluation_t *e);
evaluation_t evaluation_load(const char *path);
void evaluation_free(evaluation_t *e);

#endif
