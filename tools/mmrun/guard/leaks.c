/* Sorts the live blocks into the program's and the runtime's, and lists the program's. */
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

/* Whether the function keeps what it allocates, out of reach of both the program and the hooks. */
static bool keeps_its_blocks(const char *function)
{
    static const char *const prefixes[] = {
        "strerror", "strsignal", "pthread_", "_ZNSt8ios_base15sync_with_stdio", "_ZNSt6locale",
    };
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (starts_with(function, prefixes[i]))
            return true;
    return false;
}

/* A block that libc allocates on the program's behalf, as in getline or fopen, is the program's.
 * It is the runtime's if no code of the program led to it, or if the program has no way to free it.
 */
static bool is_runtimes(const Backtrace *backtrace)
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
        if (keeps_its_blocks(symtab_function_at(module->path, call)))
            return true;
    }
    return backtrace->frames[0] != NULL;
}

static int largest_first(const void *left, const void *right)
{
    const Tally *const a = left;
    const Tally *const b = right;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return (a->site > b->site) - (a->site < b->site);
}

static void add(Tally *tally, size_t bytes, size_t blocks)
{
    tally->bytes += bytes;
    tally->blocks += blocks;
}

/* A tally in words. */
#define AMOUNT "%zu byte%s in %zu block%s"
#define AMOUNT_OF(tally)                                                                           \
    (tally).bytes, plural((tally).bytes), (tally).blocks, plural((tally).blocks)

void leaks_report(LeakCount *counts)
{
    const Interruptions before = hold_interruptions();
    Tally *const tallies = counts->tallies; /* the program's are moved to the front */
    Tally program = {0};
    Tally runtime = {0};
    size_t count = 0;
    for (uint32_t site = 0; site < counts->site_count; site++) {
        const Tally tally = {tallies[site].bytes, tallies[site].blocks, site};
        if (tally.blocks == 0)
            continue;
        const bool is_leak = !is_runtimes(site_backtrace(site));
        add(is_leak ? &program : &runtime, tally.bytes, tally.blocks);
        if (is_leak)
            tallies[count++] = tally;
    }

    qsort(tallies, count, sizeof *tallies, largest_first);
    if (count == 0)
        report("no leaks");
    else
        report("never freed: " AMOUNT, AMOUNT_OF(program));
    for (size_t i = 0; i < count; i++) {
        report_detail(AMOUNT, AMOUNT_OF(tallies[i]));
        symbols_report("allocated in", site_backtrace(tallies[i].site));
    }
    symbols_finish();
    report("still held by the runtime: " AMOUNT, AMOUNT_OF(runtime));
    if (!counts->runtime_is_freed)
        report_detail("the runtime's cleanup (__libc_freeres) did not finish, so the list above "
                      "may include the runtime's blocks");
    allow_interruptions(&before);
}
