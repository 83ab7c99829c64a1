/* The wording of each misuse. */
#include "misuse.h"

#include <stdlib.h>

#include "record.h"
#include "report.h"
#include "symbols.h"

/* Says where the block, if any, came from and where the misuse came to light. */
static _Noreturn void stop(const Block *block, Call call)
{
    const Interruptions before = hold_interruptions();
    if (block != NULL) {
        report_detail("the block has %zu byte%s, at %p", (size_t)block->size, plural(block->size),
                      (void *)block_bytes(block));
        symbols_report("allocated in", site_backtrace(block->site));
    }
    symbols_report("found in", &(Backtrace){{call.caller}});
    symbols_finish();
    record_finish();
    allow_interruptions(&before);
    abort();
}

void misuse_pointer(const void *ptr, Call call)
{
    for (const Block *block = NULL; (block = heap_next_live(block)) != NULL;) {
        const size_t into = (uintptr_t)ptr - (uintptr_t)block_bytes(block);
        if (into <= block->size) {
            report("%s of a pointer that was moved %zu byte%s into a block", call.name, into,
                   plural(into));
            stop(block, call);
        }
    }
    const Block *const freed = heap_find(ptr, FREED);
    if (freed != NULL)
        report("%s of a block that is already freed", call.name);
    else if (heap_offset(ptr) < heap.limit)
        report("%s of a pointer that is in the heap but in no live block: %p", call.name, ptr);
    else
        report("%s of a pointer that is not from the heap: %p", call.name, ptr);
    stop(freed, call);
}

void misuse_marker(const Block *block, Call call)
{
    const bool is_after = is_marker(block_bytes(block) - MARKER_SIZE);
    report("write %s of a block, found at %s", is_after ? "after the end" : "before the start",
           call.name);
    stop(block, call);
}

void misuse_size(const Block *block, size_t size, Call call)
{
    report("%s with the wrong size: %zu", call.name, size);
    stop(block, call);
}
