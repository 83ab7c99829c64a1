/* The result of running one trace. This is only data; report/ turns it into messages. */
#ifndef DRIVER_RESULT_H
#define DRIVER_RESULT_H

#include <stdbool.h>
#include <stdint.h>

#include "driver/allocator/allocators.h"
#include "driver/os/util.h"
#include "driver/trace/trace.h"

/* The passes, in the order in which they run. All except the timed pass are checked. */
typedef enum { PASS_FIRST, PASS_SECOND, PASS_TIMED, PASS_LAST } pass_t;

typedef enum { IN_DRIVER, IN_INIT, IN_REQUEST, IN_CHECK } activity_t;

typedef struct {
    pass_t pass;
    uint32_t replay;    /* counts the replays, so that no two calls have the same position */
    uint32_t allocator; /* MM, LIBC or a peer */
    uint32_t op;        /* an index into the trace's ops */
    activity_t activity;
} position_t;

typedef struct {
    wide_t address; /* the payload's address */
    wide_t size;
    uint32_t handle, id;
    uint32_t alloc_line;  /* the line that allocated it; 0 when there is no block */
    uint32_t resize_line; /* the last line that resized it, or 0 */
} block_t;

static inline unsigned char *block_payload(const block_t *block)
{
    return (unsigned char *)(uintptr_t)block->address; // NOLINT(performance-no-int-to-ptr)
}

typedef enum {
    FAULT_NONE,
    FAULT_INIT,          /* mm_init reported failure */
    FAULT_NO_REALLOC,    /* the request needs mm_realloc, and the allocator has none */
    FAULT_NULL,          /* a request got no block */
    FAULT_NOT_NULL,      /* mm_realloc(p, 0) returned a block, which this course forbids */
    FAULT_MISALIGNED,    /* the returned payload is misaligned */
    FAULT_OUTSIDE,       /* the returned payload is not completely inside the heap */
    FAULT_OVERLAP,       /* the returned payload overlaps `affected_block` */
    FAULT_DAMAGE,        /* the byte at `address`, in `affected_block`, changed */
    FAULT_WRITE_OUTSIDE, /* the byte at `address`, outside the heap, changed */
    FAULT_TOO_SMALL,     /* a timed replay ended on a heap too small for the trace's peak */
    FAULT_CHECK,         /* the checker reported failure */
    FAULT_CRASH,         /* signal `code`, perhaps at `address` */
    FAULT_EXIT,          /* exit with status `code` */
    FAULT_HANG,
    FAULT_MEMORY, /* the process exceeded its memory limit */
    FAULT_SLOW,   /* the plan's deadline passed */
} fault_kind_t;

typedef struct {
    fault_kind_t kind;
    pass_t pass;
    block_t affected_block;
    wide_t address;
    bool has_address;
    bool blocked; /* the hang reached the wall-clock limit, but not the CPU time limit */
    int code;
    uint8_t found, wanted;    /* the actual and the expected value of the damaged byte */
    uint32_t last_valid_line; /* the last line after which the checker passed, or 0 */
    /* After replay_find_cause, the line where the fault was first noticed. */
    uint32_t noticed_line;
} fault_t;

/* The result is updated all through the run, so that it is still correct after a crash. */
typedef struct {
    volatile position_t at;
    request_t request; /* the request at `at`; set when the run is over */
    block_t block;     /* the block of the current request */
    fault_t fault;
    wide_t heap_start, heap_limit;
    wide_t heap_now;   /* the heap's size at a fault */
    wide_t heap_bytes; /* the heap's largest final size in any checked pass */
    int refused_sbrk;  /* the increment that mem_sbrk refused in the current request, or 0 */
    uint32_t placed;   /* how many of the plan's placements are filled */
    /* For each checked pass, the sum of the heap's size at every op. */
    wide_t growth[PASS_LAST + 1];
    double timeout; /* the timeout that this run used */
    double seconds[MAX_ALLOCATORS];
} result_t;

#endif
