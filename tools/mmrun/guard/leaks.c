/* Separates the program's live blocks from the runtime's, and lists the program's. */
#include "leaks.h"

#include <stdlib.h>
#include <string.h>

#include "symbols.h"
#include "symtab.h"
#include "tools/mmrun/preload/linkage.h"
#include "tools/mmrun/preload/report.h"

static bool starts_with(const char *text, const char *prefix)
{
    return text != NULL && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether the function allocates blocks that neither the program nor the cleanup hooks can free. */
static bool allocates_permanent_blocks(const char *function)
{
    static const char *const prefixes[] = {
        "strerror", "strsignal", "pthread_", "_ZNSt8ios_base15sync_with_stdio", "_ZNSt6locale",
    };
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (starts_with(function, prefixes[i]))
            return true;
    return false;
}

/* A block that libc allocates for the program, as getline and fopen do, belongs to the program. A
 * block belongs to the runtime if its backtrace has none of the program's code, or if the program
 * has no way to free it. */
static bool belongs_to_runtime(const Backtrace *backtrace)
{
    for (size_t i = 0; i < SITE_FRAMES && backtrace->frames[i] != NULL; i++) {
        const Module *const module = backtrace->modules[i];
        if (module == NULL)
            return false;
        if (module->is_loader)
            return true;
        if (!starts_with(basename(module->path), "libc.so") && !is_cxx_runtime(module->path))
            return false;
        const uintptr_t call = (uintptr_t)backtrace->frames[i] - 1 - module->base;
        if (allocates_permanent_blocks(symtab_function_at(module->path, call)))
            return true;
    }
    return backtrace->frames[0] != NULL;
}

static int largest_first(const void *left, const void *right)
{
    const Total *const a = left;
    const Total *const b = right;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return (a->site > b->site) - (a->site < b->site);
}

static void add(Total *total, size_t bytes, size_t blocks)
{
    total->bytes += bytes;
    total->blocks += blocks;
}

/* The printf format and arguments for a Total. */
#define AMOUNT "%zu byte%s in %zu block%s"
#define AMOUNT_OF(total)                                                                           \
    (total).bytes, plural((total).bytes), (total).blocks, plural((total).blocks)

void leaks_report(LeakCount *counts)
{
    const Interruptions before = block_interruptions();
    Total *const totals = counts->totals; /* the program's are moved to the front */
    Total program = {0};
    Total runtime = {0};
    size_t count = 0;
    for (uint32_t site = 0; site < counts->site_count; site++) {
        const Total total = {totals[site].bytes, totals[site].blocks, site};
        if (total.blocks == 0)
            continue;
        const bool is_leak = !belongs_to_runtime(site_backtrace(site));
        add(is_leak ? &program : &runtime, total.bytes, total.blocks);
        if (is_leak)
            totals[count++] = total;
    }

    qsort(totals, count, sizeof *totals, largest_first);
    if (count == 0)
        report("no leaks");
    else
        report("never freed: " AMOUNT, AMOUNT_OF(program));
    for (size_t i = 0; i < count; i++) {
        report_detail(AMOUNT, AMOUNT_OF(totals[i]));
        symbols_report("allocated in", site_backtrace(totals[i].site));
    }
    symbols_finish();
    report("still held by the runtime: " AMOUNT, AMOUNT_OF(runtime));
    if (!counts->runtime_is_freed)
        report_detail("the runtime's cleanup (__libc_freeres) did not finish, so the list above "
                      "may include the runtime's blocks");
    restore_interruptions(&before);
}
