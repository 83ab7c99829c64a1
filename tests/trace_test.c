/* The trace reader handles each format and special case, and gives the right line for each
 * error. */
#include <inttypes.h>
#include <string.h>

#include "check.h"
#include "driver/trace/lines.h"
#include "driver/trace/trace.h"
#include "tools/tracegen/rng.h"

static trace_t trace;
static remark_t remark;

static bool read_bytes(const char *text, size_t length)
{
    FILE *const file = tmpfile();
    CHECK(file != NULL && fwrite(text, 1, length, file) == length);
    rewind(file);
    trace_free(&trace);
    const bool read = trace_read(file, (reading_t){0}, &trace, &remark);
    fclose(file);
    return read;
}

static bool reads(const char *text)
{
    return read_bytes(text, strlen(text));
}

static bool refuses(const char *text, uint32_t line, const char *cause)
{
    return !reads(text) && remark.line == line && strstr(remark.text, cause) != NULL;
}

static bool op_is(size_t index, op_kind_t kind, uint32_t id, uint32_t size)
{
    const op_t op = trace.ops[index];
    return op.kind == kind && op.handle != NULL_HANDLE && trace.ids[op.handle] == id &&
           op.size == size;
}

static bool frees_null(size_t index)
{
    return trace.ops[index].kind == OP_FREE && trace.ops[index].handle == NULL_HANDLE;
}

static void only_four_numbers_that_start_below_4_give_a_weight(void)
{
    CHECK(reads("4\n1\n1\n1\na 0 8\n") && remark.weight == WEIGHT_BOTH);
    CHECK(reads("3\n1\n1\n1\na 0 8\n") && remark.weight == WEIGHT_SPEED);
    CHECK(reads("0\n1\na 0 8\n") && remark.weight == WEIGHT_BOTH);
    CHECK(reads("a 0 8\n") && remark.weight == WEIGHT_BOTH);
}

static void ids_without_a_block_mean_null(void)
{
    CHECK(reads("f -1\nf 7\nf 7\nr 7 16\nr 7 0\nf 7\nr 7 0\na 7 0\nr 7 8\nf 7\nr 7 4\n"));
    CHECK(frees_null(0) && frees_null(1) && frees_null(2) && frees_null(5));
    CHECK(op_is(3, OP_REALLOC_NULL, 7, 16) && op_is(4, OP_REALLOC, 7, 0));
    CHECK(op_is(6, OP_REALLOC_NULL, 7, 0) && op_is(8, OP_REALLOC, 7, 8));
    CHECK(op_is(9, OP_FREE, 7, 0) && op_is(10, OP_REALLOC_NULL, 7, 4));
    CHECK(trace.peak_bytes == 16 && trace.peak_line == 4 && trace.leftover_count == 1);
}

static void only_cmu_2014_repeats_a_size(void)
{
    CHECK(reads("1\n3\n4\n0\na 0 8\na 1\nr 0 24\na 2 \n"));
    CHECK(op_is(1, OP_MALLOC, 1, 8) && op_is(3, OP_MALLOC, 2, 24));
    CHECK(refuses("1\n1\n1\n0\na 0\n", 5, "size is missing"));
    CHECK(refuses("1\n2\n2\n0\na 0 8\nr 0\n", 6, "size is missing"));
    CHECK(refuses("1\n2\n2\n16\na 0 8\na 1\n", 6, "size is missing"));
    CHECK(refuses("99\n2\n2\n1\na 0 8\na 1\n", 6, "size is missing"));
    CHECK(refuses("a 0 8\na 1\n", 2, "size is missing"));
}

static void the_body_overrides_the_headers_counts(void)
{
    CHECK(reads("99\n1\n5\n1\na 0 8\nf 0\n") && trace.requests == 2);
    CHECK(strstr(remark.text, "says 1 ids and 5 requests, but the file has 1 and 2"));
    CHECK(reads("1\n2\na 0 8\na 1 8\n") && strstr(remark.text, "has 2 and 2"));
    CHECK(reads("10\n1\na 9 8\n") && *remark.text == '\0');
    CHECK(reads("1\n2\na 9 8\nw 9 8\n") && *remark.text == '\0' && trace.requests == 1);
}

static void every_line_end_counts_once(void)
{
    CHECK(reads("a 0 1\ra 1 1\r\n\n# remark\r\na 2 1"));
    CHECK(trace.requests == 3 && trace.lines[1] == 2 && trace.lines[2] == 5);
}

static void errors_name_line_and_cause(void)
{
    static const struct {
        const char *text;
        uint32_t line;
        const char *cause;
    } CASES[] = {
        {"", 1, "ends before its first request"},
        {"99\n0\n0\n1\n", 5, "ends before its first request"},
        {"1\na 0 8\n", 2, "one number"},
        {"1\n1\n1\na 0 8\n", 4, "three numbers"},
        {"1\n1\n1\n1\n1\na 0 8\n", 6, "five numbers"},
        {"1\n1\n1\n1\n1\n1\na 0 8\n", 7, "more than five"},
        {"99 1 1 1\na 0 8\n", 1, "must be one number"},
        {"1\n-1\na 0 8\n", 2, "negative"},
        {"99\n4000000000\n1\n1\na 0 8\n", 5, "4000000000 ids"},
        {"1\n50000001\na 0 8\n", 3, "limit is 50000000"},
        {"a 0 8\nf 0\nf 0\n", 3, "id 0 is freed a second time"},
        {"a 3 8\na 3 8\n", 2, "id 3 is already allocated"},
        {"a 0 -8\n", 1, "size -8 is negative"},
        {"a -1 8\n", 1, "id -1 is negative"},
        {"f -2\n", 1, "id -2 is negative"},
        {"f\n", 1, "id is missing"},
        {"a 0 8\nx 0 8\n", 2, "unknown request 'x'"},
        {"alloc 0 8\n", 1, "unknown request 'alloc'"},
        {"a 0 1,024\n", 1, "'1,024' is not a whole number"},
        {"a 0 1 024\n", 1, "unexpected '024'"},
        {"a 0 8\nf 0 8\n", 2, "unexpected '8'"},
        {"a 0 1073741825\n", 1, "limit of 1073741824"},
        {"a 0 99999999999999999999999\n", 1, "limit of 1073741824"},
        {"a 4294967296 8\n", 1, "limit of 4294967295"},
        {"w 0 0\n", 1, "not an allocated block"},
        {"a 0 8\nw 0 9\n", 2, "of 9 bytes or more"},
        {"a 0 8\n\177ELF\2\1", 2, "binary"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        if (!refuses(CASES[i].text, CASES[i].line, CASES[i].cause))
            check_failed(CASES[i].cause, (int)remark.line, remark.text);
    CHECK(!read_bytes("a 0 8\0 9", 8) && strstr(remark.text, "binary"));
}

static void the_limits_themselves_are_allowed(void)
{
    char line[MAX_LINE_LENGTH + 2];
    snprintf(line, sizeof line, "%-*s", MAX_LINE_LENGTH, "a 4294967295 1073741824");
    CHECK(reads(line) && op_is(0, OP_MALLOC, UINT32_MAX, TRACE_MAX_SIZE));
    snprintf(line, sizeof line, "%-*s", MAX_LINE_LENGTH + 1, "a 0 8");
    CHECK(refuses(line, 1, "limit of 4096 bytes"));
}

static void a_random_trace_matches_a_model(void)
{
    enum { IDS = 3000, REQUESTS = 30000, ID_GAP = 1 << 20 };
    static uint32_t sizes[IDS];
    rng_t rng = rng_seeded(1);
    uint64_t live = 0;
    uint64_t peak = 0;
    char *text = NULL;
    size_t length = 0;
    FILE *const out = open_memstream(&text, &length);
    for (size_t i = 0; i < REQUESTS; i++) {
        const uint32_t n = rng_below(&rng, IDS);
        const bool frees = sizes[n] != 0 && rng_below(&rng, 2) == 0;
        const uint32_t size = frees ? 0 : rng_between(&rng, 1, TRACE_MAX_SIZE);
        if (frees)
            fprintf(out, "f %" PRIu32 "\n", n * ID_GAP);
        else
            fprintf(out, "%c %" PRIu32 " %" PRIu32 "\n", sizes[n] ? 'r' : 'a', n * ID_GAP, size);
        live = live - sizes[n] + size;
        peak = live > peak ? live : peak;
        sizes[n] = size;
    }
    fclose(out);
    CHECK(reads(text) && trace.requests == REQUESTS && trace.peak_bytes == peak);

    char *again = NULL;
    FILE *const printed = open_memstream(&again, &length);
    for (size_t i = 0; i < trace.op_count; i++) {
        trace_print_request(printed, trace_request(&trace, i));
        fputc('\n', printed);
    }
    fclose(printed);
    CHECK(strcmp(again, text) == 0);
    free(again);
    free(text);
}

int main(void)
{
    RUN(only_four_numbers_that_start_below_4_give_a_weight);
    RUN(ids_without_a_block_mean_null);
    RUN(only_cmu_2014_repeats_a_size);
    RUN(the_body_overrides_the_headers_counts);
    RUN(every_line_end_counts_once);
    RUN(errors_name_line_and_cause);
    RUN(the_limits_themselves_are_allowed);
    RUN(a_random_trace_matches_a_model);
}
