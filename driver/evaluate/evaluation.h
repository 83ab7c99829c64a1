/* All that is known of one allocator once it has run: data, which report/ puts into words. */
#ifndef DRIVER_EVALUATION_H
#define DRIVER_EVALUATION_H

#include "driver/allocator/source.h"
#include "driver/analyze/profile.h"
#include "driver/analyze/waste.h"
#include "driver/course/score.h"
#include "driver/diagnose/clues.h"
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

/* Under a handout a trace runs twice: under the course's conditions, and under our stricter ones.
 * This is what the first has to do with the fault in the result. */
typedef enum {
    COURSE_AGREES,    /* or there is no fault, or no such run */
    COURSE_PASSES,    /* so the fault is a latent bug */
    COURSE_ONLY,      /* our conditions show no fault, and this one is from the course's */
    COURSE_ELSEWHERE, /* it fails there too, but at `course_line` */
    COURSE_IGNORES,   /* a payload is damaged there too, where the course's driver does not look */
} course_view_t;

/* What came of one trace. */
typedef struct {
    outcome_kind_t kind;
    remark_t remark; /* on its file */
    wide_t requests, peak_bytes;
    wide_t heap_bytes; /* this and the times are of the run that is graded */
    double seconds[MAX_ALLOCATORS];
    result_t result; /* of the run that explains a fault best */
    course_view_t course_view;
    uint32_t course_line;
    clues_t *clues; /* to the one failure that is explained; else NULL */
    waste_t *waste; /* under --why, or of a heap that ran full; else NULL */
} outcome_t;

#define NEEDS_32                                                                                   \
    "a compiler that takes -m32 (on Debian and Ubuntu, install gcc-multilib and run make again)"

typedef struct {
    enum {
        SIZE_AS_EXPECTED,
        SIZE_BETTER_AS_32,       /* than as 64-bit */
        SIZE_32_NOT_TRIED,       /* after a failure, since this machine cannot */
        SIZE_COURSE_UNAVAILABLE, /* likewise */
        SIZE_PASSES_AT_OTHER,    /* than the course's, at which it does not */
        SIZE_FAILS_DIFFERENTLY,  /* as 32-bit: later, but no less often */
    } kind;
    uint32_t failures, first_failure; /* as 64-bit; none if it was not built */
} size_note_t;

typedef struct {
    source_t source;
    course_t course;
    trace_set_t traces;
    uint32_t bits;  /* 0 if it was not built */
    char *error;    /* why not */
    char *warnings; /* the compiler's, in brief; or NULL */
    bool trouble;   /* that error is the user's or the machine's, not the allocator's */
    size_note_t size_note;
    enum {
        CONDITIONS_STRICT,
        CONDITIONS_COURSE,
        CONDITIONS_NO_MEMLIB
    } conditions; /* that grade it */
    inspection_t inspection;
    bool rules_checked;
    list_t violations;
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

static inline bool outcome_is_latent(const outcome_t *outcome)
{
    return outcome->kind == OUTCOME_VALID && outcome->course_view == COURSE_PASSES;
}

double outcome_util(const outcome_t *outcome);
double outcome_kops(const outcome_t *outcome, size_t who); /* thousands of requests a second */

size_t evaluation_outcome_count(const evaluation_t *e);

/* Those that score it: ours, if the handout's traces were not found. */
constants_t evaluation_constants(const evaluation_t *e);

score_t evaluation_score(const evaluation_t *e);
bool evaluation_passed(const evaluation_t *e);

/* Whether it passed, but its course's points for speed need a reference speed that is not known. */
bool evaluation_lacks_reference(const evaluation_t *e);

/* Whether its points, which may be 0, are those that its course would give. */
bool evaluation_has_grade(const evaluation_t *e);

void evaluation_save(const char *path, evaluation_t *e);
evaluation_t evaluation_load(const char *path);
void evaluation_free(evaluation_t *e);

#endif
