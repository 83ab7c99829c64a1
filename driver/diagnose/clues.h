/* What the driver learned by running a failing trace again. This is only data; report/evidence.c
 * turns it into messages. */
#ifndef DRIVER_CLUES_H
#define DRIVER_CLUES_H

#include "symbols.h"

enum {
    MAX_FRAMES = 8,
    MAX_SITES = 13 * MAX_FRAMES, /* enough for the 13 call stacks in clues_t */
    DEEP_CALLS = 1000,           /* a depth that only endless recursion reaches */
};

/* A call stack in the allocator, innermost frame first. Unused frames are 0. */
typedef struct {
    site_t frames[MAX_FRAMES];
} callers_t;

/* Identifies one call of the allocator. */
typedef struct {
    uint32_t replay, op;
    activity_t activity;
    request_t request;
} moment_t;

static inline bool same_moment(moment_t a, moment_t b)
{
    return a.replay == b.replay && a.op == b.op && a.activity == b.activity;
}

/* Who last wrote a byte. BY_USER means a live payload, and BY_FREED_PAYLOAD a freed payload. */
typedef enum { BY_NOTHING, BY_ALLOCATOR, BY_USER, BY_FREED_PAYLOAD } writer_t;

/* The last write to a byte. For the user's data, `moment` is the call that returned the block. */
typedef struct {
    writer_t writer;
    moment_t moment;
    uint32_t byte;  /* the byte's offset in its payload */
    uint32_t order; /* larger for a later write */
    callers_t code;
} origin_t;

typedef enum {
    ACCESS_NONE,
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_COPY,    /* the reading half of memcpy or memmove */
    ACCESS_RETURN,  /* the allocator returned the payload at `address` */
    ACCESS_REFUSED, /* a call of mem_sbrk that failed */
    ACCESS_STOP,    /* a call that never returns, such as abort or exit */
    ACCESS_STEP,    /* the start of a basic block (statements with no branch) */
} access_kind_t;

/* How a read is related to a later access, from the weakest relation to the strongest. The last two
 * are confirmed by changing the value that is read. */
typedef enum {
    NO_INFLUENCE,
    HEADER_OF_LINK, /* not a read, but the header of the free block that the access reads */
    NEWEST_IN_LOOP, /* the most recently written of the words that an endless loop reads */
    /* The value read equals the payload address that the call returns. */
    SAME_POINTER,
    SETS_ADDRESS,
    SETS_SIZE
} influence_t;

/* How a call ended. If it never returned, `serial` is 0, and `payload` is in the free block that
 * the call was allocating. */
typedef struct {
    wide_t serial, payload;
    wide_t digest; /* a hash of the instruction and address of every access so far */
} call_end_t;

typedef struct {
    access_kind_t kind;
    wide_t serial; /* numbers the accesses of the run in order */
    moment_t moment;
    callers_t code;
    wide_t address, size;
    wide_t value;     /* the value that a read returned */
    wide_t heap_size; /* the heap's size at the time of the access */
    bool in_heap, is_global;
    influence_t influence; /* set if this access is the source of another (see clues_t) */
    /* The last write to the first byte that the allocator did not write; if it wrote them all, the
     * most recent write. */
    origin_t origin;
    call_end_t end; /* how its call ended; set for suspect reads, wrong writes and bad tags */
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
    access_t header; /* the header at the end of the call in `header.moment` */
    access_t other;  /* the next header, the footer, or a word of the payload */
} bad_tags_t;

/* The block that was at an address just before a call. */
typedef struct {
    enum {
        BLOCK_UNKNOWN,
        /* Only the word before the payload is known, with its value after the call. */
        BLOCK_ONE_WORD,
        BLOCK_FREE,      /* the start of a free block, or any other state that is not an error */
        BLOCK_TOO_SMALL, /* the start of a free block that is too small for the request */
        BLOCK_LIVE,      /* a block that holds a live payload */
        BLOCK_COALESCED, /* inside a free block, at the old header of a coalesced block */
        BLOCK_INSIDE,    /* inside a free block, with no old header there */
    } kind;
    wide_t address;
    access_t header;  /* the header of the block that contained the address */
    callers_t reader; /* the first code in that call to read the word before the address */
} block_state_t;

typedef enum {
    RERUN_NONE,      /* the instrumented build cannot explain this kind of fault */
    RERUN_NOT_BUILT, /* the compiler cannot make an instrumented build */
    RERUN_TOO_SLOW,
    RERUN_SAME,  /* the instrumented build failed at the same request */
    RERUN_OTHER, /* it failed in a different way, and the clues describe that failure */
    RERUN_PASSED,
} rerun_t;

/* The earliest thing that was seen to go wrong. */
typedef enum {
    CAUSE_NONE,
    CAUSE_OVERLAPPING_COPY, /* `first` is a memcpy, and its `value` is the destination */
    CAUSE_OLD_GLOBAL,       /* `first` read a global that an earlier replay had set */
    CAUSE_WRONG_BLOCK,      /* the call that contains `first` allocated `block` */
    CAUSE_BAD_TAGS,
    CAUSE_WRONG_READ,  /* `first` read bytes that the allocator had not written, and used them */
    CAUSE_WRONG_WRITE, /* `first` wrote to a live payload, or outside the heap */
    CAUSE_FAILURE,     /* nothing was seen before the failure itself, which is `first` */
} cause_kind_t;

typedef enum { FIX_UNTESTED, FIX_WORKS, FIX_FAILS } fix_result_t;

typedef struct {
    rerun_t rerun;
    result_t instrumented; /* how the instrumented build failed */
    cause_kind_t cause;
    /* The access that is the cause; for a wrong read, `influence` says how its value was used. */
    access_t first;
    /* The read that `first` depends on most strongly; the latest, if there are several. */
    access_t source;
    bad_tags_t tags; /* for CAUSE_BAD_TAGS */
    /* The block that the call allocated, or else the one that `source` points to. */
    block_state_t block;
    /* Where the allocator crashed, stopped or looped, or its wrong result or copy. */
    access_t last;
    uint32_t depth; /* the call depth at `last` */
    bool copied;    /* the failing call gave its old payload to memcpy or memmove */
    /* Whether the trace passes with each of these changes. */
    fix_result_t fresh_globals, no_optimisation, no_strict_aliasing;
    uint32_t symbol_count;
    symbol_t symbols[MAX_SITES]; /* for every site above */
} clues_t;

#endif
