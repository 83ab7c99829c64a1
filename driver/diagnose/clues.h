/* What running a failing trace again found out: facts alone, which the report puts into words. */
#ifndef DRIVER_CLUES_H
#define DRIVER_CLUES_H

#include "symbols.h"

enum {
    MAX_FRAMES = 8,
    MAX_SITES = 13 * MAX_FRAMES, /* of the accesses in the clues, and of what wrote their bytes */
    DEEP_CALLS = 1000,           /* a depth that only endless recursion reaches */
};

/* A place in the allocator, and then its callers. Unused frames are 0. */
typedef struct {
    site_t frames[MAX_FRAMES];
} callers_t;

/* One call of the allocator. */
typedef struct {
    uint32_t replay, op;
    activity_t activity;
    request_t request;
} moment_t;

static inline bool same_moment(moment_t a, moment_t b)
{
    return a.replay == b.replay && a.op == b.op && a.activity == b.activity;
}

typedef enum { BY_NOTHING, BY_ALLOCATOR, BY_USER, BY_FREED_PAYLOAD } writer_t;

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
    ACCESS_COPY,    /* the reading half of memcpy or memmove */
    ACCESS_RETURN,  /* of a payload, at `address` */
    ACCESS_REFUSED, /* a call of mem_sbrk that failed */
    ACCESS_STOP,    /* a call that never returns, such as abort or exit */
    ACCESS_STEP,    /* the start of a run of statements without a branch */
} access_kind_t;

/* What a read has to do with a later access, from the weakest to the strongest. A test shows the
 * last two. */
typedef enum {
    NO_INFLUENCE,
    HEADER_OF_LINK, /* it is no read, but the header of the free block that is read */
    NEWEST_IN_LOOP, /* of the words that an endless loop reads, it was written last */
    SAME_POINTER,
    SETS_ADDRESS,
    SETS_SIZE
} influence_t;

/* How a call ended. If it never returned, the serial is 0, and the payload is that of the free
 * block that it was taking. */
typedef struct {
    wide_t serial, payload;
    wide_t digest; /* of the place and address of every access so far */
} call_end_t;

typedef struct {
    access_kind_t kind;
    wide_t serial; /* counts the run's accesses */
    moment_t moment;
    callers_t code;
    wide_t address, size;
    wide_t value;     /* that a read found */
    wide_t heap_size; /* at the time */
    bool in_heap, is_global;
    influence_t influence; /* of a source */
    origin_t origin; /* of the first byte that was not the allocator's, or else of the newest */
    call_end_t end;  /* of its call; known for doubtful reads, wrong writes and bad tags */
} access_t;

/* The ways in which the headers and footers can fail to describe the heap. */
typedef enum {
    TAGS_VALID,
    TAGS_PAST_END,        /* a block reaches past the break */
    TAGS_NO_HEADER,       /* the allocator has written no header where the next block starts */
    TAGS_EARLY_END,       /* the next header has size 0, but is not at the heap's end */
    TAGS_FOOTER,          /* a block's footer differs from its header */
    TAGS_PAYLOAD_IN_FREE, /* a free block holds a live payload */
} tag_fault_t;

typedef struct {
    tag_fault_t kind;
    access_t header; /* as it was at the end of a call, whose moment it has */
    access_t other;  /* the next header, the footer, or a word of the payload */
} bad_tags_t;

/* What lay at an address just before a call. */
typedef struct {
    enum {
        BLOCK_UNKNOWN,
        BLOCK_ONE_WORD,  /* only the word before the payload is known, as the call left it */
        BLOCK_FREE,      /* the start of a free block, or nothing that is wrong */
        BLOCK_TOO_SMALL, /* the same, but the call's request cannot fit */
        BLOCK_LIVE,      /* a block that holds a live payload */
        BLOCK_COALESCED, /* the middle of a free block, where an old header still lay */
        BLOCK_INSIDE,    /* the same, but with no such header */
    } kind;
    wide_t address;
    access_t header;  /* of the block that held it */
    callers_t reader; /* the first code in that call to read the word before the address */
} block_state_t;

typedef enum {
    RERUN_NONE,      /* the fault is of a kind that watching would not explain */
    RERUN_NOT_BUILT, /* the compiler cannot make a watched build */
    RERUN_TOO_SLOW,
    RERUN_SAME,  /* the watched build failed at the same request */
    RERUN_OTHER, /* it failed otherwise, and the clues are to that failure */
    RERUN_PASSED,
} rerun_t;

/* The earliest thing that was seen to go wrong. */
typedef enum {
    CAUSE_NONE,
    CAUSE_OVERLAPPING_COPY, /* `first` is a memcpy, whose `value` is where it copies to */
    CAUSE_OLD_GLOBAL,       /* `first` read a global that an earlier replay had set */
    CAUSE_WRONG_BLOCK,      /* the call of `first` took `block` */
    CAUSE_BAD_TAGS,
    CAUSE_WRONG_READ,  /* `first` read bytes that the allocator had not written, and used them */
    CAUSE_WRONG_WRITE, /* `first` wrote to a live payload, or outside the heap */
    CAUSE_FAILURE,     /* nothing was seen before the failure itself, which is `first` */
} cause_kind_t;

typedef enum { FIX_UNTESTED, FIX_WORKS, FIX_FAILS } fix_result_t;

typedef struct {
    rerun_t rerun;
    result_t instrumented; /* how the watched build failed */
    cause_kind_t cause;
    access_t first;      /* a wrong read has the influence that it had on what followed */
    access_t source;     /* the last of the reads with the strongest influence on `first` */
    bad_tags_t tags;     /* for CAUSE_BAD_TAGS */
    block_state_t block; /* that the call took, or else that the source points to */
    access_t last;       /* where it crashed, stopped or looped, or its wrong answer or copy */
    uint32_t depth;      /* of the calls there */
    fix_result_t fresh_globals, no_optimisation, no_strict_aliasing;
    uint32_t symbol_count;
    symbol_t symbols[MAX_SITES]; /* for every site above */
} clues_t;

#endif
