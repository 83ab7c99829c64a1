/* libFuzzer's entry for the allocator. The input is a heap limit, and then calls of four bytes. */
#include "tests/mm/subject.h"

enum { LARGEST_LIMIT = 1 << 19, CALL_BYTES = 4, IDS = 256 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Repeats one call for a range of ids, so that a short input can create runs and large tables. */
static void make_calls(const uint8_t call[CALL_BYTES])
{
    const size_t amount = (size_t)call[1] << call[2] % 10;
    const uint32_t count = 1U << call[3] % 7;
    const uint32_t stride = 1 + call[3] / 128U;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t id = (call[0] + i * stride) % IDS;
        const bool grow = call[2] >= 128;
        model_try(id, amount + (grow ? mm_usable_size(model_block(id)) : 0));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    model_start(FIRST_BLOCK + (size_t)LARGEST_LIMIT / 256 / 256 * data[0] * data[0]);
    for (size_t at = 1; at + CALL_BYTES <= size; at += CALL_BYTES) {
        make_calls(&data[at]);
        if (!mm_check())
            abort();
    }
    model_verify();
    return 0;
}
