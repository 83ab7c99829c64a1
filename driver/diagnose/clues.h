/* What running a failing trace again found out: facts alone, which the report puts into words. */
#ifndef DRIVER_CLUES_H
#define DRIVER_CLUES_H

#include "symbols.h"

enum {
    MAX_FRAMES = 8,
    MAX_SITES = 12 * MAX_FRAMES, /* of six accesses, and of what last wrote their bytes */
    DEEP_CALLS = 1000,           /* a depth that only endless recursion reaches */
};

/* A place in the allocator, and then its callers. Unused frames are 0. */
typedef struct {
    site_t frames[MAX_FRAMES];
} callers_t;

typedef struct {
    activity_t activity;
    request_t request;
} moment_t;

typedef enum { BY_NOTHING, BY_ALLOCATOR, BY_USER, BY_PAST_USER } writer_t;

/* What last wrote a byte. A user's data has the moment at which its block was returned. */
typedef struct {
    writer_t writer;
    moment_t moment;
    uint32_t byte;  /* of a payload */
    uint32_t order; /* larger for a later write */
    callers_t code;
} origin_t;

typedef enum {
    ACCESS_NONE,
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_COPY,   /* the reading half of memcpy or memmove */
    ACCESS_RETURN, /* of a payload, at `address` */
    ACCESS_STOP,   /* a call that never returns, such as abort or exit */
    ACCESS_STEP,   /* the start of a run of statements without a branch */
} access_kind_t;

/* What a read has to do with a later access, from the weakest to the strongest. A test shows the
 * last two. */
typedef enum { NO_INFLUENCE, SAME_POINTER, SETS_ADDRESS, SETS_SIZE } influence_t;

typedef struct {
    access_kind_t kind;
    wide_t serial; /* counts the run's accesses */
    uint32_t replay;
    moment_t moment;
    callers_t code;
    wide_t address, size;
    wide_t value;     /* that a read found */
    wide_t heap_size; /* at the time */
    bool in_heap;
    influence_t influence; /* of a source */
    origin_t origin; /* of bytes in the heap: the first that were not the allocator's own, if any */
} access_t;

/* An access, and the last of the reads with the strongest influence on it, if there is one. */
typedef struct {
    access_t access, source;
} evidence_t;

typedef enum {
    RERUN_NONE,      /* the fault is of a kind that watching would not explain */
    RERUN_NOT_BUILT, /* the compiler cannot make a watched build */
    RERUN_TOO_SLOW,
    RERUN_SAME,  /* the watched build failed at the same request */
    RERUN_OTHER, /* it failed otherwise, and the evidence is of that failure */
    RERUN_PASSED,
} rerun_t;

typedef enum { UNTESTED, CURES, DOES_NOT_CURE } remedy_t;

typedef struct {
    rerun_t rerun;
    result_t watched;       /* how the watched build failed */
    bool optimised;         /* that build was, since the other one passed */
    evidence_t first_wrong; /* the first access that no sound allocator makes */
    evidence_t last;        /* where it crashed, stopped or looped, or its wrong answer or copy */
    uint32_t depth;         /* of the calls there */
    access_t loop_read;     /* of the words that an endless loop reads, the one written last */
    access_t header; /* the word before a payload that was wrong, if the allocator wrote it */
    remedy_t fresh_globals, no_optimisation, no_strict_aliasing;
    uint32_t symbol_count;
    symbol_t symbols[MAX_SITES]; /* for every site above */
} clues_t;

#endif
