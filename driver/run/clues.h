/* What running a failing trace again found out: facts alone, which the report puts into words. */
#ifndef DRIVER_CLUES_H
#define DRIVER_CLUES_H

#include "hooks.h"

enum { MAX_FRAMES = 8, DEEP_CALLS = 1000 /* a depth that only runaway recursion reaches */ };

/* A place in the allocator, and then its callers. Unused frames are 0. */
typedef struct {
    site_t frames[MAX_FRAMES];
} callers_t;

typedef struct {
    activity_t activity;
    uint32_t op; /* as an index */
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
    DEED_NONE,
    DEED_READ,
    DEED_WRITE,
    DEED_COPY,   /* the reading half of memcpy or memmove */
    DEED_RETURN, /* of a payload, at `address` */
    DEED_STOP,   /* a call that never returns, such as abort or exit */
    DEED_STEP,   /* the start of a run of statements without a branch */
} deed_t;

/* What a read has to do with a later access, from the weakest to the strongest. A test shows the
 * last two. */
typedef enum { NO_BEARING, SAME_POINTER, SETS_ADDRESS, SETS_SIZE } bearing_t;

typedef struct {
    deed_t deed;
    uint64_t serial; /* counts the run's accesses */
    uint32_t replay;
    moment_t moment;
    callers_t code;
    uintptr_t address;
    size_t size;
    uint64_t value;   /* that a read found */
    size_t heap_size; /* at the time */
    bool in_heap;
    bearing_t bearing; /* of a source */
    origin_t origin; /* of bytes in the heap: the first that were not the allocator's own, if any */
} access_t;

/* An access, and the last of the reads with the strongest bearing on it, if there is one. */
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
    const char *library;    /* the watched build, to which the sites belong */
    evidence_t first_wrong; /* the first access that no sound allocator makes */
    evidence_t last;        /* where it crashed, stopped or looped, or its wrong answer or copy */
    size_t depth;           /* of the calls there */
    access_t loop_read;     /* of the words that an endless loop reads, the one written last */
    access_t header; /* the word before a payload that was wrong, if the allocator wrote it */
    remedy_t fresh_globals, no_optimisation, no_strict_aliasing;
} clues_t;

#endif
