#include "words.h"

#include <inttypes.h>

enum { NEAR_NULL = 4096, NEAR_HEAP = 16 << 20 };

const char *words_status(const evaluation_t *e)
{
    return e->bits == 0 ? "not built" : evaluation_passed(e) ? "passed" : "failed";
}

const char *words_allocator(const options_t *options, size_t who)
{
    return who == MM     ? "mm"
           : who == LIBC ? "libc"
                         : path_name(options->peers.items[who - FIRST_PEER]);
}

char *words_team(const evaluation_t *e)
{
    const char(*const team)[INSPECTED_TEXT] = e->inspection.team;
    list_t parts = {0};
    if (*team[0] != '\0')
        list_add(&parts, team[0]);
    for (size_t i = 1; i < TEAM_FIELDS; i += 2)
        if (*team[i] != '\0' || *team[i + 1] != '\0')
            list_take(&parts, must_format("%s (%s)", team[i], team[i + 1]));
    char *const text = parts.count != 0 ? list_join(&parts, "; ") : NULL;
    list_free(&parts);
    return text;
}

const char *words_set(set_kind_t kind)
{
    static const char *const NAMES[] = {[SET_DEFAULT] = "the default traces",
                                        [SET_LAB] = "the lab's traces",
                                        [SET_HANDOUT] = "the handout's traces",
                                        [SET_EVERY_FILE] = "every trace"};
    return NAMES[kind];
}

void words_request(FILE *out, request_t request)
{
    if (request.of_null)
        fputs("free(NULL)", out);
    else if (request.kind == OP_FREE)
        fprintf(out, "free(block %" PRIu32 ")", request.id);
    else if (request.kind == OP_REALLOC)
        fprintf(out, "realloc(block %" PRIu32 ", %" PRIu64 ")", request.id, request.size);
    else
        fprintf(out, "%s%" PRIu64 ") for block %" PRIu32,
                request.kind == OP_MALLOC ? "malloc(" : "realloc(NULL, ", request.size, request.id);
}

void words_place(FILE *out, const evaluation_t *e, const result_t *result, wide_t heap_size,
                 wide_t address)
{
    const int64_t from_null = e->bits == 32 ? (int32_t)address : (int64_t)address;
    const int64_t offset = (int64_t)(address - result->heap_start);
    if (from_null > -NEAR_NULL && from_null < NEAR_NULL)
        fprintf(out, "NULL%+" PRId64 ", outside the heap", from_null);
    else if (offset < -NEAR_HEAP || offset >= (int64_t)heap_size + NEAR_HEAP)
        fprintf(out, "address %#" PRIx64 ", far outside the heap", address);
    else if (offset < 0)
        fprintf(out, "heap offset %" PRId64 ", before the heap's start", offset);
    else if (offset >= (int64_t)heap_size)
        fprintf(out, "heap offset %" PRId64 ", past the break at %" PRIu64, offset, heap_size);
    else
        fprintf(out, "heap offset %" PRId64, offset);
}
