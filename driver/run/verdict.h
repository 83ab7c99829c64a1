/* All that is known of one allocator once it has been judged. It holds facts and finished text
 * alone, so that it can come from a process of the other word size. */
#ifndef DRIVER_VERDICT_H
#define DRIVER_VERDICT_H

#include "driver/host/wire.h"
#include "score.h"

typedef enum { STATUS_NOT_BUILT, STATUS_FAILED, STATUS_PASSED } status_t;

typedef struct {
    char *name; /* as the user gave it */
    char *file; /* its C file */
    bool builtin;
    char *error;           /* why it was not built or has no outcomes; else NULL */
    bool trouble;          /* that error is the user's or the machine's, not the allocator's */
    uint32_t bits;         /* 0 if it was not built */
    char *course;          /* what was taken from a handout, or NULL */
    constants_t constants; /* those that score it */
    bool gradable;         /* it ran on the set that was meant */
    bool rules_checked;
    list_t breaches;
    size_t timed; /* how many allocators the outcomes have seconds for */
    outcome_t *outcomes;
    size_t count;
    char *appendix; /* text to print after the score, or NULL */
    char *findings; /* members for the JSON object, or NULL */
} verdict_t;

score_t verdict_score(const verdict_t *verdict);
status_t verdict_status(const verdict_t *verdict);

/* The first thing that went wrong, or NULL. */
const char *verdict_error(const verdict_t *verdict);

void verdict_save(const char *path, verdict_t *verdict);
verdict_t verdict_load(const char *path);
void verdict_free(verdict_t *verdict);

#endif
