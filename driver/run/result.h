/* What running a trace found: facts alone, which other files put into words. */
#ifndef DRIVER_RESULT_H
#define DRIVER_RESULT_H

#include <stdbool.h>
#include <stdint.h>

#include "driver/subject/allocators.h"
#include "driver/trace/trace.h"

/* In the order that they run. All but the timed one are checked. */
typedef enum { PASS_FIRST, PASS_SECOND, PASS_TIMED, PASS_LAST } pass_t;

typedef enum { IN_DRIVER, IN_INIT, IN_REQUEST, IN_CHECK } activity_t;

typedef struct {
    pass_t pass;
    uint32_t replay;  /* counts the replays, so that no two calls have the same position */
    size_t allocator; /* MM, LIBC or a peer */
    const op_t *op;
    activity_t activity;
} position_t;

typedef struct {
    unsigned char *payload;
    uint32_t size;
    uint32_t handle;
    uint32_t born;    /* the line that allocated it; 0 when there is no block */
    uint32_t resized; /* the last line that resized it, or 0 */
} block_t;

typedef enum {
    FAULT_NONE,
    FAULT_INIT,       /* mm_init reported failure */
    FAULT_NO_REALLOC, /* the request needs one, and the allocator has none */
    FAULT_NULL,       /* a request got no block */
    FAULT_MISALIGNED, /* its block is misaligned, */
    FAULT_OUTSIDE,    /* is not wholly inside the heap, */
    FAULT_OVERLAP,    /* or overlaps `victim` */
    FAULT_DAMAGE,     /* the byte at `address`, in `victim`, changed */
    FAULT_STRAY,      /* the byte at `address`, outside the heap, changed */
    FAULT_CRAMPED,    /* a timed replay ended on a heap too small for the trace's peak */
    FAULT_CHECK,      /* the checker reported failure */
    FAULT_CRASH,      /* signal `code`, perhaps at `address` */
    FAULT_EXIT,       /* exit with status `code` */
    FAULT_HANG,
    FAULT_SLOW, /* the plan's deadline came */
} fault_kind_t;

typedef struct {
    fault_kind_t kind;
    pass_t pass;
    block_t victim;
    uintptr_t address;
    bool has_address;
    int code;
    uint8_t found, wanted; /* the damaged byte */
    uint32_t sound_line;   /* the last line after which mm_check passed, or 0 */
    uint32_t noticed_line; /* once a fault is traced to its cause, where it first came to light */
} fault_t;

/* It is kept up to date during the run, so that it still tells the story after a crash. */
typedef struct {
    volatile position_t at;
    block_t subject; /* the block that the present request concerns */
    fault_t fault;
    uintptr_t heap_start;
    size_t heap_limit;
    size_t heap_now;                /* the heap's size at a fault */
    size_t heap_bytes;              /* its largest final size */
    int refused_sbrk;               /* an increment that the present request was refused, or 0 */
    size_t placed;                  /* how many of the plan's placements are filled */
    uint64_t growth[PASS_LAST + 1]; /* by checked pass: the sum of the heap's sizes along it */
    double seconds[MAX_ALLOCATORS];
} result_t;

#endif
