/* The message for each kind of misuse. */
#include "misuse.h"

#include <stdlib.h>

#include "blocks.h"
#include "record.h"
#include "symbols.h"
#include "tools/mmrun/preload/other_allocators.h"
#include "tools/mmrun/preload/report.h"

/* Prints where the block (if there is one) was allocated and where the misuse was found, and
 * aborts. */
static _Noreturn void stop(const Block *block, Call call)
{
    const Interruptions before = block_interruptions();
    if (block->state != UNUSED) {
        report_detail("the block has %zu byte%s, at %p", block->size, plural(block->size),
                      (void *)block->bytes);
        symbols_report("allocated in", site_backtrace(block->site));
    }
    symbols_report("found in", &(Backtrace){{call.caller}, {module_at(call.caller)}});
    symbols_finish();
    record_finish();
    restore_interruptions(&before);
    abort();
}

void misuse_pointer(const void *ptr, Call call)
{
    Block block;
    for (size_t cursor = 0; blocks_next_live(&cursor, &block);) {
        const size_t into = (uintptr_t)ptr - (uintptr_t)block.bytes;
        if (into <= block.size) {
            report("%s was called with a pointer that is %zu byte%s after the start of a block",
                   call.name, into, plural(into));
            stop(&block, call);
        }
    }
    if (!arena_has(ptr))
        exit_if_foreign_pointer(ptr, call.name);
    block = blocks_find(ptr);
    if (block.state == FREED)
        report("%s was called with a block that is already freed", call.name);
    else if (arena_has(ptr))
        report("%s was called with a pointer that is in the heap but not in an allocated block: %p",
               call.name, ptr);
    else
        report("%s was called with a pointer that is not from the heap: %p", call.name, ptr);
    stop(&block, call);
}

void misuse_redzone(const void *ptr, Call call)
{
    const Block block = blocks_find(ptr);
    const bool is_after = is_redzone_intact((const char *)ptr - REDZONE_SIZE);
    report("write %s of a block, found at %s", is_after ? "after the end" : "before the start",
           call.name);
    stop(&block, call);
}

void misuse_size(const void *ptr, size_t size, Call call)
{
    const Block block = blocks_find(ptr);
    report("%s was called with the wrong size: %zu", call.name, size);
    stop(&block, call);
}
