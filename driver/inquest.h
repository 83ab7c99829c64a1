/* Looks into an allocator's failures, and explains each fault in full only once. */
#ifndef DRIVER_INQUEST_H
#define DRIVER_INQUEST_H

#include "driver/run/clues.h"

enum { MAX_CASES = 16, CASE_PLACES = 3 };

/* What tells one fault from another. */
typedef struct {
    size_t trace;
    fault_kind_t kind;
    const char *library;
    callers_t places[CASE_PLACES];
} case_t;

typedef struct {
    double seconds; /* that are left for running traces again */
    case_t cases[MAX_CASES];
    size_t count;
} inquest_t;

/* Returns the message for a failed trace, for the caller to free. */
char *inquest_explain(inquest_t *inquest, size_t number, const char *path, const trace_t *trace,
                      const plan_t *plan, const result_t *result);

#endif
