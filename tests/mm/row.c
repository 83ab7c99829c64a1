#include "tests/mm/row.h"

#include <string.h>

#include "mm.h"
#include "tests/check.h"

void flush_now(void)
{
    mm_used_bytes();
}

void start_row(void)
{
    model_start(ROOMY_HEAP);
    for (size_t block = 0; block < 16; block++)
        CHECK(mm_malloc(LARGE) != NULL);
    /* By realloc, or every later block would be under half its size, and go in the reserve. */
    CHECK(mm_realloc(mm_malloc(LARGE), 1 << 20) != NULL);
    flush_now();
    CHECK(first_block("tables").size != 0 && first_block("free").size == 0);
}

char *resize_block(uint32_t id, size_t size)
{
    model_resize(id, size - HEADER);
    return model_block(id);
}

char *add_block(uint32_t id, size_t size)
{
    flush_now(); /* with no growth since a flush, the reserve is no longer than the block */
    const char *const end = first_block("wilderness").start;
    char *const block = resize_block(id, size);
    CHECK(block == end);
    return block;
}

void add_separator(void)
{
    flush_now();
    const char *const end = first_block("wilderness").start;
    CHECK(mm_malloc(SMALL - HEADER) == end);
}

void free_now(uint32_t id)
{
    model_resize(id, 0);
    flush_now();
}

bool lies_in(const void *address, const char *use)
{
    return strcmp(block_at(address).use, use) == 0;
}
