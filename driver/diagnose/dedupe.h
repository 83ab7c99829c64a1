/* Tells whether a failure repeats an earlier one, so that each is explained only once. */
#ifndef DRIVER_DEDUPE_H
#define DRIVER_DEDUPE_H

#include "clues.h"

enum { MAX_SIGNATURES = 16, SIGNATURE_PLACES = 3 };

/* What tells one fault from another. */
typedef struct {
    uint32_t trace;
    fault_kind_t kind;
    bool optimised; /* the build to which the places belong */
    callers_t places[SIGNATURE_PLACES];
} signature_t;

/* The faults seen so far. All zeros is none. */
typedef struct {
    signature_t all[MAX_SIGNATURES];
    size_t count;
} dedupe_t;

typedef struct {
    enum { REPEATS_NONE, REPEATS_KIND, REPEATS_LINE } how;
    uint32_t trace; /* that failed so before */
} repeat_t;

/* Remembers the fault if it is new. */
repeat_t dedupe_add(dedupe_t *seen, uint32_t trace, fault_kind_t kind, const clues_t *clues);

bool dedupe_has_kind(const dedupe_t *seen, fault_kind_t kind);

#endif
