#include "words.h"

#include <inttypes.h>

#include "driver/replay/redzone.h"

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

/* Whether `number` is close to a 4-byte or 8-byte value made only of filler bytes. Close means
 * within `heap_size` + NEAR_NULL. */
static bool is_near_filler(wide_t number, wide_t heap_size)
{
    const wide_t filler = UINT64_MAX / UINT8_MAX * REDZONE_FILLER;
    const wide_t slack = heap_size + NEAR_NULL;
    return number - filler + slack < 2 * slack || number - (uint32_t)filler + slack < 2 * slack ||
           number - (wide_t)(int32_t)filler + slack < 2 * slack;
}

static void say_far_address(FILE *out, const result_t *result, wide_t heap_size, wide_t address)
{
    const uint32_t low_offset = (uint32_t)(address - result->heap_start);
    const bool is_short = address >> 32 == 0 || address >> 32 == UINT32_MAX;
    fprintf(out, "address %#" PRIx64, address);
    /* If the low 32 bits of the heap's address are small, any small number would look like a
     * truncated pointer. */
    const bool can_tell = result->heap_start >> 32 != 0 && (uint32_t)result->heap_start > NEAR_HEAP;
    if (is_short && can_tell && low_offset <= heap_size)
        fprintf(out, ", which is a pointer to heap offset %" PRIu32 " cut to 32 bits", low_offset);
    else if (is_near_filler(address, 0))
        fprintf(out, ", which is made of the bytes %#x that the driver puts in new heap memory",
                REDZONE_FILLER);
    else if (is_near_filler(address - result->heap_start, heap_size) ||
             is_near_filler(result->heap_start - address, heap_size) ||
             is_near_filler(low_offset, heap_size) ||
             is_near_filler(UINT32_MAX - low_offset, heap_size))
        fprintf(out,
                ", whose distance from the heap is made of the bytes %#x that the driver puts in "
                "new heap memory",
                REDZONE_FILLER);
    else
        fputs(", far outside the heap", out);
}

void words_place(FILE *out, const evaluation_t *e, const result_t *result, wide_t heap_size,
                 wide_t address)
{
    const int64_t from_null = e->bits == 32 ? (int32_t)address : (int64_t)address;
    const int64_t offset = (int64_t)(address - result->heap_start);
    if (from_null > -NEAR_NULL && from_null < NEAR_NULL) {
        fprintf(out, "NULL%+" PRId64 ", outside the heap", from_null);
    } else if (offset < -NEAR_HEAP || offset >= (int64_t)heap_size + NEAR_HEAP) {
        say_far_address(out, result, heap_size, address);
    } else {
        fprintf(out, "heap offset %" PRId64 " (%#" PRIx64 ")", offset, address);
        if (offset < 0)
            fputs(", before the heap's start", out);
        else if (offset >= (int64_t)heap_size)
            fprintf(out, ", past the heap's end at %" PRIu64, heap_size);
    }
}
