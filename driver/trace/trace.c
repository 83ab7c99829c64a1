#include "trace.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "header.h"
#include "ids.h"
#include "lines.h"

enum { FULL_HEADER = 4, SHORT_HEADER = 2, LIKENESS_LINES = 500 };

typedef struct {
    lines_t in;
    reading_t reading;
    trace_t *trace;
    size_t capacity; /* the allocated length of the trace's ops and lines */
    id_table_t ids;
    int64_t highest_id;
    uint64_t live_bytes;
    int64_t header[FULL_HEADER];
    size_t header_count;
    /* The header's numbers of ids and requests; NULL if there is no header. */
    const int64_t *counts;
    bool sizes_repeat; /* "a ID" means the last size given, as in CMU's traces of 2014 */
    int64_t last_size; /* -1 before the first */
} reader_t;

/* A number that is too large becomes INT64_MAX, which is over every limit. */
static bool parse_integer(const char *word, int64_t *value)
{
    char *end = NULL;
    *value = strtoll(word, &end, 10);
    return *end == '\0';
}

/* The line's first word in lower case if that is the letter of an op, and otherwise 0. */
static int op_letter(const lines_t *in)
{
    const int letter = tolower((unsigned char)in->words[0][0]);
    return in->words[0][1] == '\0' && strchr("afrw", letter) != NULL ? letter : 0;
}

/* ---- The header ---- */

/* Reads the numbers at the top of the file. Returns whether another line follows them. */
static bool read_header(reader_t *r)
{
    int64_t number = 0;
    while (lines_next(&r->in)) {
        if (!parse_integer(r->in.words[0], &number))
            return true;
        if (number < 0 || r->in.word_count != 1)
            return lines_error(&r->in,
                               "each line of the header must be one number that is not negative");
        if (r->header_count < FULL_HEADER)
            r->header[r->header_count] = number;
        r->header_count++;
    }
    return false;
}

static bool choose_dialect(reader_t *r)
{
    static const char *const AMOUNTS[] = {"", "one number",  "", "three numbers",
                                          "", "five numbers"};
    const size_t count = r->header_count;
    if (count == 0)
        return true;
    if (count != FULL_HEADER && count != SHORT_HEADER)
        return lines_error(
            &r->in, "the header above has %s; it should have four numbers or two, or be left out",
            count <= FULL_HEADER + 1 ? AMOUNTS[count] : "more than five numbers");
    r->counts = count == FULL_HEADER ? r->header + 1 : r->header;
    if (count == FULL_HEADER && r->header[0] <= HEADER_MAX_WEIGHT) {
        r->in.remark->weight = (weight_t)r->header[0];
        r->sizes_repeat = r->header[3] <= 1;
    }
    r->in.remark->past_limit =
        r->counts[0] > 2 * TRACE_MAX_REQUESTS || r->counts[1] > TRACE_MAX_REQUESTS;
    if (r->in.remark->past_limit)
        return lines_error(&r->in,
                           "the header above claims %" PRId64 " ids and %" PRId64
                           " requests; the limit is %d requests, and twice as many ids",
                           r->counts[0], r->counts[1], TRACE_MAX_REQUESTS);
    return true;
}

/* Warns if the header's counts are wrong. Courses differ on whether they count unused ids and w
 * lines, so both ways are accepted. */
static void compare_counts(const reader_t *r, remark_t *remark)
{
    if (r->counts == NULL)
        return;
    const trace_t *const trace = r->trace;
    const int64_t ids = r->counts[0];
    const size_t requests = (size_t)r->counts[1];
    const bool ids_agree = ids == r->highest_id + 1 || ids == r->ids.count;
    if (!ids_agree || (requests != trace->requests && requests != trace->op_count))
        snprintf(remark->text, sizeof remark->text,
                 "the header says %" PRId64 " ids and %zu requests, but the file has %" PRId64
                 " and %zu; the header's counts are ignored",
                 ids, requests, ids_agree ? ids : r->ids.count, trace->requests);
}

/* ---- The requests ---- */

static bool parse_field(lines_t *in, size_t index, const char *name, int64_t limit, int64_t *value)
{
    if (index >= in->word_count)
        return lines_error(in, "the %s is missing", name);
    const char *const word = in->words[index];
    if (!parse_integer(word, value))
        return lines_error(in, "the %s '%.40s' is not a whole number", name, word);
    if (*value < 0)
        return lines_error(in, "the %s %.40s is negative", name, word);
    in->remark->past_limit = *value > limit;
    if (in->remark->past_limit)
        return lines_error(in, "the %s %.40s is over the limit of %" PRId64, name, word, limit);
    return true;
}

static bool allows_huge(const reader_t *r)
{
    return r->in.remark->weight == WEIGHT_NONE && r->reading.largest > TRACE_MAX_SIZE &&
           r->counts[1] != 0 && r->counts[1] <= TRACE_MAX_HUGE_REQUESTS && r->reading.stop_at_count;
}

static int64_t largest_size(const reader_t *r)
{
    return allows_huge(r) ? (int64_t)r->reading.largest : TRACE_MAX_SIZE;
}

static bool parse_size(reader_t *r, int letter, int64_t *size)
{
    if (letter == 'a' && r->in.word_count == 2 && r->sizes_repeat && r->last_size >= 0)
        *size = r->last_size;
    else if (!parse_field(&r->in, 2, "size", largest_size(r), size))
        return false;
    if (letter != 'w')
        r->last_size = *size;
    return true;
}

static bool append(reader_t *r, op_t op)
{
    trace_t *const trace = r->trace;
    if (trace->op_count == TRACE_MAX_REQUESTS)
        return lines_error(&r->in, "the trace is over the limit of %d requests",
                           TRACE_MAX_REQUESTS);
    if (trace->op_count == r->capacity) {
        r->capacity += r->capacity / 2 + 256;
        op_t *const ops = realloc(trace->ops, r->capacity * sizeof *ops);
        trace->ops = ops != NULL ? ops : trace->ops;
        uint32_t *const lines = realloc(trace->lines, r->capacity * sizeof *lines);
        trace->lines = lines != NULL ? lines : trace->lines;
        if (ops == NULL || lines == NULL)
            return lines_error(&r->in, "out of memory");
    }
    trace->ops[trace->op_count] = op;
    trace->lines[trace->op_count++] = r->in.number;
    trace->requests += op.kind != OP_WRITE;
    return true;
}

/* Stores the full size of the op that was appended last. */
static bool keep_huge_size(reader_t *r, uint64_t size)
{
    trace_t *const trace = r->trace;
    if (trace->huge_sizes == NULL)
        trace->huge_sizes = calloc(TRACE_MAX_HUGE_REQUESTS, sizeof *trace->huge_sizes);
    if (trace->huge_sizes == NULL)
        return lines_error(&r->in, "out of memory");
    trace->huge_sizes[trace->op_count - 1] = size;
    return true;
}

/* Sets the op's kind from its letter and the id's state. Returns false if the op is not valid. */
static bool choose_kind(reader_t *r, int letter, const id_entry_t *entry, op_t *op)
{
    const bool live = entry->state == ID_LIVE;
    switch (letter) {
    case 'a':
        op->kind = OP_MALLOC;
        return !live || lines_error(&r->in, "id %" PRIu32 " is already allocated", entry->id);
    case 'r':
        op->kind = live ? OP_REALLOC : OP_REALLOC_NULL;
        return true;
    case 'f':
        *op = (op_t){.kind = OP_FREE, .handle = live ? op->handle : NULL_HANDLE};
        return entry->state != ID_FREED ||
               lines_error(&r->in, "id %" PRIu32 " is freed a second time", entry->id);
    default:
        op->kind = OP_WRITE;
        return (live && op->size <= entry->size) ||
               lines_error(&r->in,
                           "id %" PRIu32 " is not an allocated block of %" PRIu32 " bytes or more",
                           entry->id, op->size);
    }
}

/* Brings the id's state, the live bytes and their peak up to date. */
static void account(reader_t *r, id_entry_t *entry, op_t op, uint64_t size)
{
    if (op.kind == OP_WRITE || op.handle == NULL_HANDLE)
        return;
    r->live_bytes = r->live_bytes - entry->size + size;
    r->trace->total_bytes += size;
    entry->size = size;
    entry->state = op_leaves_block(op) ? ID_LIVE : op.kind == OP_FREE ? ID_FREED : ID_NULL;
    if (r->live_bytes > r->trace->peak_bytes) {
        r->trace->peak_bytes = r->live_bytes;
        r->trace->peak_line = r->in.number;
    }
}

static bool read_op(reader_t *r)
{
    lines_t *const in = &r->in;
    const int letter = op_letter(in);
    const size_t words = letter == 'f' ? 2 : 3;
    if (letter == 0)
        return lines_error(in, "unknown request '%.40s'; expected a, f, r or w, then a space",
                           in->words[0]);
    if (in->word_count > words)
        return lines_error(in, "unexpected '%.40s' after the request", in->words[words]);
    if (letter == 'f' && in->word_count == 2 && strcmp(in->words[1], "-1") == 0)
        return append(r, (op_t){.kind = OP_FREE, .handle = NULL_HANDLE});

    int64_t id = 0;
    int64_t size = 0;
    if (!parse_field(in, 1, "id", UINT32_MAX, &id) ||
        (letter != 'f' && !parse_size(r, letter, &size)))
        return false;
    const uint32_t handle = ids_handle(&r->ids, (uint32_t)id);
    if (handle == 0)
        return lines_error(in, "out of memory");
    if (id > r->highest_id)
        r->highest_id = id;

    op_t op = {.handle = handle & ((1U << OP_HANDLE_BITS) - 1),
               .size = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX};
    if (!choose_kind(r, letter, &r->ids.entries[handle], &op))
        return false;
    account(r, &r->ids.entries[handle], op, (uint64_t)size);
    return append(r, op) && (size <= TRACE_MAX_SIZE || keep_huge_size(r, (uint64_t)size));
}

static bool is_at_count(const reader_t *r)
{
    return r->reading.stop_at_count && r->counts != NULL &&
           (int64_t)r->trace->op_count == r->counts[1];
}

/* Copies the ids, and the handles that are still live, from the id table into the trace. */
static bool keep_ids(reader_t *r)
{
    trace_t *const trace = r->trace;
    trace->handle_count = r->ids.count + 1;
    trace->ids = calloc(trace->handle_count, sizeof *trace->ids);
    trace->leftovers = calloc(trace->handle_count, sizeof *trace->leftovers);
    if (trace->ids == NULL || trace->leftovers == NULL)
        return lines_error(&r->in, "out of memory");
    for (uint32_t handle = 1; handle <= r->ids.count; handle++) {
        trace->ids[handle] = r->ids.entries[handle].id;
        if (r->ids.entries[handle].state == ID_LIVE)
            trace->leftovers[trace->leftover_count++] = handle;
    }
    return true;
}

/* ---- The interface ---- */

bool trace_read(FILE *file, reading_t reading, trace_t *trace, remark_t *remark)
{
    *trace = (trace_t){0};
    *remark = (remark_t){.weight = WEIGHT_BOTH};
    reader_t r = {.in = {.file = file, .remark = remark},
                  .reading = reading,
                  .trace = trace,
                  .highest_id = -1,
                  .last_size = -1};

    bool more = read_header(&r) && choose_dialect(&r);
    while (more)
        more = read_op(&r) && !is_at_count(&r) && lines_next(&r.in);
    if (!r.in.refused && trace->requests == 0)
        lines_error(&r.in, "the file ends before its first request");

    if (!r.in.refused && keep_ids(&r))
        compare_counts(&r, remark);
    else
        trace_free(trace);
    ids_free(&r.ids);
    return !r.in.refused;
}

void trace_free(trace_t *trace)
{
    free(trace->ops);
    free(trace->lines);
    free(trace->huge_sizes);
    free(trace->ids);
    free(trace->leftovers);
    *trace = (trace_t){0};
}

static bool is_like_request(const lines_t *in)
{
    int64_t number = 0;
    return op_letter(in) != 0 && (in->word_count == 2 || in->word_count == 3) &&
           parse_integer(in->words[1], &number) &&
           parse_integer(in->words[in->word_count - 1], &number);
}

likeness_t trace_likeness(FILE *file)
{
    remark_t remark;
    reader_t r = {.in = {.file = file, .remark = &remark}};
    if (!read_header(&r))
        return !r.in.refused && r.header_count == FULL_HEADER && r.header[2] == 0 ? LIKE_EMPTY_TRACE
                                                                                  : LIKE_NO_TRACE;
    if (!is_like_request(&r.in))
        return LIKE_NO_TRACE;
    for (size_t lines = 0; lines < LIKENESS_LINES && lines_next(&r.in); lines++)
        if (!is_like_request(&r.in))
            return LIKE_DAMAGED_TRACE;
    return r.in.refused ? LIKE_DAMAGED_TRACE : LIKE_TRACE;
}

void trace_print_request(FILE *out, request_t request)
{
    static const char LETTERS[] = {[OP_MALLOC] = 'a',
                                   [OP_FREE] = 'f',
                                   [OP_REALLOC] = 'r',
                                   [OP_REALLOC_NULL] = 'r',
                                   [OP_WRITE] = 'w'};
    fprintf(out, "%c %" PRId64, LETTERS[request.kind], request.of_null ? -1 : (int64_t)request.id);
    if (request.kind != OP_FREE)
        fprintf(out, " %" PRIu64, request.size);
}
