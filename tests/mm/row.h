/* Builds a heap block by block, for tests of where the next request goes. A size here counts the
 * header. It must be a multiple of DWORD, and too large for a slot. */
#ifndef TESTS_MM_ROW_H
#define TESTS_MM_ROW_H

#include "tests/mm/inspect.h"
#include "tests/mm/model.h"

/* The figures of docs/design.md. A SMALL block has its own quick list, and a LARGE one has not. */
enum {
    DWORD = MM_ALIGNMENT,
    HEADER = DWORD / 2,
    RUN_SIZE = 512 + DWORD,
    SMALL = 256,
    LARGE = 64 * DWORD,
};

/* Starts a heap of about a megabyte that has tables and no free block, and has just been flushed.
 */
void start_row(void);

/* Makes the model's block `id` at the start of the wilderness, and returns it. It flushes, and no
 * free block may be large enough. */
char *add_block(uint32_t id, size_t size);

/* Adds a block that stays allocated, so that its neighbours cannot coalesce. */
void add_separator(void);

/* model_resize, by the block's size. Returns the block. */
char *resize_block(uint32_t id, size_t size);

/* Empties the quick lists. */
void flush_now(void);

/* Frees block `id` and coalesces it, which puts it at the front of its bin. */
void free_now(uint32_t id);

/* Whether the block that an address lies in has this use. On a quick list it is "allocated". */
bool lies_in(const void *address, const char *use);

#endif
