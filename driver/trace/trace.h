/* A trace in memory, and the reader that makes one from any of docs/traces.md's formats. */
#ifndef DRIVER_TRACE_H
#define DRIVER_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "driver/os/util.h"
#include "remark.h"

enum {
    TRACE_MAX_REQUESTS = 50 * 1000 * 1000, /* and as many different ids */
    TRACE_MAX_SIZE = 1 << 30,
    TRACE_MAX_LIVE = 1 << 30,       /* bytes, unless the user sets the heap's limit */
    TRACE_MAX_HUGE_REQUESTS = 1000, /* in a trace with larger sizes */
    OP_HANDLE_BITS = 29,
    NULL_HANDLE = 0, /* never holds a block: free(NULL) frees this */
};

typedef enum {
    OP_MALLOC,
    OP_FREE,
    OP_REALLOC,
    OP_REALLOC_NULL, /* of an id that holds no block */
    OP_WRITE,        /* uses a block's first bytes; the only one that is not a request */
} op_kind_t;

/* Eight bytes, because the timed loop streams through these. */
typedef struct {
    unsigned kind : 3;
    unsigned handle : OP_HANDLE_BITS; /* stands for the id */
    uint32_t size;                    /* 0 for a free; trace_size gives it, should it not fit */
} op_t;

typedef struct {
    op_t *ops;
    uint32_t *lines;      /* of each op in the file */
    uint64_t *huge_sizes; /* by op: each size above TRACE_MAX_SIZE, or 0. NULL if there is none */
    size_t op_count;
    size_t requests;
    uint32_t *ids; /* of each handle */
    size_t handle_count;
    uint32_t *leftovers; /* the handles that are live at the end */
    size_t leftover_count;
    uint64_t peak_bytes;
    uint32_t peak_line;
    uint64_t total_bytes;  /* of all its requests */
    uint64_t course_limit; /* on the heap, if this is one of a course's own traces; or 0 */
} trace_t;

/* Where a course's own driver reads a trace in another way. All zeros is ours. */
typedef struct {
    bool stop_at_count; /* requests beyond the header's count are left out */
    uint64_t largest;   /* and a short trace with no weight may then ask for this size */
} reading_t;

/* Reads a whole trace, for trace_free to release. On false there is nothing to release. */
bool trace_read(FILE *file, reading_t reading, trace_t *trace, remark_t *remark);

void trace_free(trace_t *trace);

/* What a file's first lines are, after any comments. */
typedef enum {
    LIKE_NO_TRACE,
    LIKE_EMPTY_TRACE,   /* a header alone */
    LIKE_DAMAGED_TRACE, /* a request, but later something that is none */
    LIKE_TRACE,
} likeness_t;

likeness_t trace_likeness(FILE *file);

/* An op as its file gives it, for results that outlive the trace. */
typedef struct {
    op_kind_t kind;
    uint32_t line; /* 0 stands for no request */
    uint32_t id;
    bool of_null; /* it is free(NULL), and has no id */
    wide_t size;
} request_t;

static inline uint64_t trace_size(const trace_t *trace, size_t index)
{
    const uint32_t size = trace->ops[index].size;
    return size > TRACE_MAX_SIZE && trace->huge_sizes != NULL ? trace->huge_sizes[index] : size;
}

static inline request_t trace_request(const trace_t *trace, size_t index)
{
    const op_t op = trace->ops[index];
    return (request_t){op.kind, trace->lines[index], trace->ids[op.handle],
                       op.handle == NULL_HANDLE, trace_size(trace, index)};
}

/* Prints it as a line of a trace, without the newline. */
void trace_print_request(FILE *out, request_t request);

/* Whether the op's handle holds a block after it. A block of size 0 counts, even if it is NULL. */
static inline bool op_leaves_block(op_t op)
{
    return op.kind == OP_MALLOC || op.kind == OP_WRITE || op.size != 0;
}

#endif
