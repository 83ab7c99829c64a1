#include "words.h"

#include <inttypes.h>

enum { NEAR_NULL = 4096, NEAR_HEAP = 16 << 20 };

void words_request(FILE *out, const trace_t *trace, op_t op)
{
    const uint32_t id = trace->ids[op.handle];
    if (op.handle == NULL_HANDLE)
        fputs("free(NULL)", out);
    else if (op.kind == OP_FREE)
        fprintf(out, "free(block %" PRIu32 ")", id);
    else if (op.kind == OP_REALLOC)
        fprintf(out, "realloc(block %" PRIu32 ", %" PRIu32 ")", id, op.size);
    else
        fprintf(out, "%s%" PRIu32 ") for block %" PRIu32,
                op.kind == OP_MALLOC ? "malloc(" : "realloc(NULL, ", op.size, id);
}

void words_place(FILE *out, const result_t *result, size_t heap_size, uintptr_t address)
{
    const intptr_t offset = (intptr_t)(address - result->heap_start);
    if (address < NEAR_NULL || -address < NEAR_NULL)
        fprintf(out, "NULL%+" PRIdPTR ", outside the heap", (intptr_t)address);
    else if ((uintptr_t)offset + NEAR_HEAP >= (uint64_t)heap_size + 2 * NEAR_HEAP)
        fprintf(out, "address %#" PRIxPTR ", far outside the heap", address);
    else if (offset < 0)
        fprintf(out, "heap offset %" PRIdPTR ", before the heap's start", offset);
    else if ((size_t)offset >= heap_size)
        fprintf(out, "heap offset %" PRIdPTR ", past the break at %zu", offset, heap_size);
    else
        fprintf(out, "heap offset %" PRIdPTR, offset);
}
