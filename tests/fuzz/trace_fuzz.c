/* libFuzzer target: the reader must either refuse its input and give a reason, or return a trace
 * that is safe to replay. */
#include <stdlib.h>
#include <string.h>

#include "driver/trace/trace.h"
#include "tests/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct {
    bool live;
    uint32_t size;
} model_t;

/* Simulates the trace without an allocator, and checks that each request is valid. */
static void check_trace(const trace_t *trace)
{
    model_t *const blocks = calloc(trace->handle_count, sizeof *blocks);
    uint64_t live = 0;
    uint64_t peak = 0;
    CHECK(blocks != NULL && trace->requests != 0);
    for (const op_t *op = trace->ops; op < trace->ops + trace->op_count; op++) {
        CHECK(op->handle < trace->handle_count && op->size <= TRACE_MAX_SIZE);
        model_t *const block = &blocks[op->handle];
        const bool is_new = op->kind == OP_MALLOC || op->kind == OP_REALLOC_NULL;
        CHECK(op->handle == NULL_HANDLE ? op->kind == OP_FREE : block->live != is_new);
        if (op->kind == OP_WRITE) {
            CHECK(op->size <= block->size);
            continue;
        }
        live = live - block->size + op->size;
        peak = live > peak ? live : peak;
        *block = (model_t){op_leaves_block(*op), op->size};
    }
    CHECK(peak == trace->peak_bytes);
    for (size_t i = 0; i < trace->leftover_count; i++)
        CHECK(blocks[trace->leftovers[i]].live);
    free(blocks);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *const file = fmemopen(NULL, size + 1, "w+");
    CHECK(file != NULL && fwrite(data, 1, size, file) == size);
    rewind(file);
    const bool begins = trace_likeness(file) == LIKE_TRACE;
    rewind(file);

    trace_t trace;
    remark_t remark;
    if (trace_read(file, (reading_t){0}, &trace, &remark)) {
        CHECK(begins);
        check_trace(&trace);
        trace_free(&trace);
    } else {
        CHECK(remark.line != 0 && strlen(remark.text) != 0);
    }
    fclose(file);
    return 0;
}
