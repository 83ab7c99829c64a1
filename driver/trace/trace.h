/* A trace in memory, and the parser that reads one from any format in docs/traces.md. */
#ifndef DRIVER_TRACE_H
#define DRIVER_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "driver/os/util.h"
#include "remark.h"

enum {
    TRACE_MAX_REQUESTS = 50 * 1000 * 1000, /* also the limit on different ids */
    TRACE_MAX_SIZE = 1 << 30,
    TRACE_MAX_LIVE = 1 << 30,       /* bytes, unless the user sets the heap's limit */
    TRACE_MAX_HUGE_REQUESTS = 1000, /* the limit for a trace with sizes above TRACE_MAX_SIZE */
    OP_HANDLE_BITS = 29,
    NULL_HANDLE = 0, /* never holds a block: free(NULL) frees this */
};

typedef enum {
    OP_MALLOC,
    OP_FREE,
    OP_REALLOC,
    OP_REALLOC_NULL, /* a realloc of an id that has no block */
    OP_WRITE,        /* writes a block's first bytes; the only op that is not a request */
} op_kind_t;

/* One line of a trace. It takes only eight bytes, because the timed loop reads an array of
 * these. */
typedef struct {
    unsigned kind : 3;
    unsigned handle : OP_HANDLE_BITS; /* the id's index; see ids.h */
    uint32_t size;                    /* 0 for a free; use trace_size if the size may be huge */
} op_t;

typedef struct {
    op_t *ops;
    uint32_t *lines; /* for each op, its line in the file */
    /* For each op, its size if that is above TRACE_MAX_SIZE, or else 0. NULL if the trace has no
     * such size. */
    uint64_t *huge_sizes;
    size_t op_count;
    size_t requests;
    uint32_t *ids; /* for each handle, its id */
    size_t handle_count;
    uint32_t *leftovers; /* the handles that are live at the end */
    size_t leftover_count;
    uint64_t peak_bytes;
    uint32_t peak_line;
    uint64_t total_bytes;  /* the sum of all requested sizes */
    uint64_t course_limit; /* the course's heap limit if this is one of its traces, or else 0 */
} trace_t;

/* Options for reading a trace in the way that a course's driver does. All zeros is our default. */
typedef struct {
    bool stop_at_count; /* ignore requests beyond the count in the header */
    /* With stop_at_count, the largest size allowed in a short trace of weight 0. */
    uint64_t largest;
} reading_t;

/* Reads a whole trace. Call trace_free afterwards, unless this returns false. */
bool trace_read(FILE *file, reading_t reading, trace_t *trace, remark_t *remark);

void trace_free(trace_t *trace);

/* How much a file's first lines look like a trace. Comments are ignored. */
typedef enum {
    LIKE_NO_TRACE,
    LIKE_EMPTY_TRACE,   /* a header alone */
    LIKE_DAMAGED_TRACE, /* starts with a request, but a later line is not one */
    LIKE_TRACE,
} likeness_t;

likeness_t trace_likeness(FILE *file);

/* A self-contained copy of an op, for results that are kept after the trace is freed. */
typedef struct {
    op_kind_t kind;
    uint32_t line; /* 0 means that there is no request */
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

/* Prints the request as a line of a trace, without the newline. */
void trace_print_request(FILE *out, request_t request);

/* Whether the op's handle holds a block after it. A block of size 0 counts, even if it is NULL. */
static inline bool op_leaves_block(op_t op)
{
    return op.kind == OP_MALLOC || op.kind == OP_WRITE || op.size != 0;
}

#endif
