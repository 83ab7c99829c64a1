/* All the results for one allocator. This is only data; report/ formats it. */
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
    OUTCOME_FAILED,  /* the allocator failed */
    OUTCOME_NO_TIME, /* not run, because the allocator exceeded its total time limit */
    OUTCOME_REFUSED, /* the trace file has an error */
    OUTCOME_SKIPPED, /* the trace exceeds our limits and has weight 0 */
} outcome_kind_t;

/* With a handout, a trace runs twice. It first runs under the course's conditions: as the course's
 * driver would run it, on the handout's memlib.c. Then it runs with the strict checks, which are
 * this driver's own. A bug that only the strict checks find is called latent. This type says how
 * the first run relates to the fault in the outcome's result. */
typedef enum {
    /* It fails at the same request; also used if there is no fault or no such run. */
    COURSE_AGREES,
    COURSE_PASSES,    /* it passes, so the fault is a latent bug */
    COURSE_ONLY,      /* the fault is from that run, and the strict checks found none */
    COURSE_ELSEWHERE, /* it also fails, but at `course_line` */
    /* It also damages a payload, but the course's driver does not check for that damage. */
    COURSE_IGNORES,
} course_view_t;

/* The outcome of one trace. */
typedef struct {
    outcome_kind_t kind;
    remark_t remark; /* from reading the trace file */
    wide_t requests, peak_bytes;
    wide_t heap_bytes; /* this and `seconds` come from the run that is graded */
    double seconds[MAX_ALLOCATORS];
    result_t result; /* from the run that best explains a fault */
    course_view_t course_view;
    uint32_t course_line;
    clues_t *clues; /* NULL, except for the one failure that is explained */
    waste_t *waste; /* NULL, except under --why or if the heap reached its limit */
} outcome_t;

#define NEEDS_32                                                                                   \
    "a compiler that takes -m32 (on Debian and Ubuntu, install gcc-multilib and run make again)"

typedef struct {
    enum {
        SIZE_AS_EXPECTED,
        SIZE_BETTER_AS_32,       /* it does better as 32-bit than as 64-bit */
        SIZE_32_NOT_TRIED,       /* it failed, and this machine cannot run 32-bit */
        SIZE_COURSE_UNAVAILABLE, /* this machine cannot run the course's word size */
        SIZE_PASSES_AT_OTHER,    /* it fails at the course's word size, and passes at the other */
        SIZE_FAILS_DIFFERENTLY,  /* as 32-bit it gets further, but does not fail fewer traces */
    } kind;
    /* The number of traces that fail as 64-bit, and the index of the first; both are 0 if it was
     * not built as 64-bit. */
    uint32_t failures, first_failure;
} word_size_note_t;

/* A reason why a result may differ from the one that the course would give. */
typedef enum {
    UNCERTAIN_NONE,
    UNCERTAIN_BUDGET,    /* it exceeded only the default time limit, which is not the course's */
    UNCERTAIN_NO_32_BIT, /* it failed as 64-bit, and may pass on a machine that has 32-bit */
    UNCERTAIN_NO_MEMLIB, /* it failed the strict checks, and the course's conditions are unknown */
    UNCERTAIN_BITS,      /* the word size that the Makefile builds for is unknown */
    UNCERTAIN_FLAGS,     /* the Makefile's compiler or its other flags are unknown */
    UNCERTAIN_NO_CLANG, /* gcc rejects an array size that clang may accept, and there is no clang */
} uncertainty_t;

typedef struct {
    source_t source;
    course_t course;
    trace_set_t traces;
    uint32_t bits;  /* 0 if it was not built */
    char *error;    /* why it was not built */
    char *warnings; /* a summary of the compiler's warnings, or NULL */
    bool trouble;   /* `error` was caused by the user or the machine, not by the allocator */
    word_size_note_t size_note;
    uncertainty_t uncertainty;
    enum {
        CONDITIONS_STRICT,
        CONDITIONS_COURSE,
        CONDITIONS_NO_MEMLIB
    } conditions; /* which run gives the grade */
    inspection_t inspection;
    bool rules_checked;
    list_t violations;
    uint32_t timed;      /* how many allocators were timed */
    outcome_t *outcomes; /* for each trace; NULL if it was not built */
    profile_t profile;   /* under --why */
    bool shrink_tried;
    shrunk_t shrunk;
} evaluation_t;

/* After any error, only the three counts are valid, and the points are 0. */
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

/* The constants for scoring: the course's, or ours if the handout's traces were not found. */
constants_t evaluation_constants(const evaluation_t *e);

score_t evaluation_score(const evaluation_t *e);
bool evaluation_passed(const evaluation_t *e);

/* Whether the allocator passed, but its score needs a reference speed that is not known. */
bool evaluation_lacks_reference(const evaluation_t *e);

/* The value for `e->uncertainty`, once the traces have run. */
uncertainty_t evaluation_find_uncertainty(const options_t *options, const evaluation_t *e);

/* Whether the score, which may be 0, can be used as a grade. docs/courses.md lists the cases where
 * it cannot. */
bool evaluation_has_grade(const evaluation_t *e);

void evaluation_save(const char *path, evaluation_t *e);
evaluation_t evaluation_load(const char *path);
void evaluation_free(evaluation_t *e);

#endif
