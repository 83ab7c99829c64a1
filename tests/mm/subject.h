/* Compiles mm.c into the one file that includes this, on an sbrk that tests can make fail. */
#include <stdlib.h>
#include <string.h>

#include "memlib.h"
#include "tests/mm/inspect.h"
#include "tests/mm/model.h"

/* An overlapping memcpy is undefined, but usually works, and so would pass unnoticed. */
static inline void strict_memcpy(void *to, const void *from, size_t size)
{
    if (size > sizeof(uint64_t) &&
        ((uintptr_t)to - (uintptr_t)from < size || (uintptr_t)from - (uintptr_t)to < size))
        abort();
    memcpy(to, from, size);
}

/* mm.c also reads and writes each word with memcpy. Those copies are counted, and stay inline so
 * that an unoptimized build is not slowed down. */
#define memcpy(to, from, size)                                                                     \
    (words_touched++, __builtin_constant_p(size) ? (void)__builtin_memcpy(to, from, size)          \
                                                 : strict_memcpy(to, from, size))
#define mem_sbrk faulty_sbrk
#include "mm.c" // NOLINT(bugprone-suspicious-include): the checker's tests need its insides

static block_info_t info_of(offset_t block)
{
    if (block == wilderness)
        return (block_info_t){"wilderness", address_of(block), free_at(block)};
    if (map_entry(block) >= RUN_CLASSES && link_to_group(block) != NULL)
        return (block_info_t){"group", address_of(block), size_of(block)};
    return (block_info_t){describe(block), address_of(block), size_of(block)};
}

block_info_t block_at(const void *address)
{
    offset_t block = FIRST_BLOCK;
    while (block < wilderness && block + size_of(block) <= offset_of(address))
        block += size_of(block);
    return info_of(block);
}

block_info_t first_block(const char *use)
{
    for (offset_t block = FIRST_BLOCK;; block += size_of(block)) {
        if (strcmp(info_of(block).use, use) == 0)
            return info_of(block);
        if (block == wilderness)
            return (block_info_t){use, NULL, 0};
    }
}

globals_t copy_globals(void)
{
    return (globals_t){{wilderness, heap_end, offset_of(tables), last_list, map_length, bin_mask,
                        binned_bytes, (uint64_t)search_budget, returned_bytes, breakup_delay,
                        freed_dwords, freed_lists, flushed_at, reserve, last_new_size}};
}

void set_globals(const globals_t *globals)
{
    const uint64_t *value = globals->values;
    wilderness = (offset_t)*value++;
    heap_end = (offset_t)*value++;
    tables = address_of((offset_t)*value++);
    last_list = (size_t)*value++;
    map_length = (size_t)*value++;
    bin_mask = *value++;
    binned_bytes = (size_t)*value++;
    search_budget = (ptrdiff_t)*value++;
    returned_bytes = (size_t)*value++;
    breakup_delay = (size_t)*value++;
    freed_dwords = (size_t)*value++;
    freed_lists = *value++;
    flushed_at = (offset_t)*value++;
    reserve = (offset_t)*value++;
    last_new_size = (size_t)*value++;
    if (value != globals->values + GLOBALS)
        abort();
}
