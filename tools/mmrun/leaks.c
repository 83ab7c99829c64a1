/* Sorts the live blocks into the program's and the runtime's, and lists the program's. */
#include "leaks.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include "heap.h"
#include "report.h"
#include "symbols.h"

/* The hooks that glibc and libstdc++ keep for leak checkers: they free their caches and buffers. */
void __libc_freeres(void);
__attribute__((weak)) void cxx_freeres(void) __asm__("_ZN9__gnu_cxx9__freeresEv");

typedef struct {
    size_t bytes;
    size_t blocks;
    uint32_t site;
} Tally;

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
        Dl_info code;
        if (!dladdr(backtrace->frames[i] - 1, &code))
            return false;
        const bool in_loader = (uintptr_t)code.dli_fbase == getauxval(AT_BASE);
        if (in_loader)
            return true;
        const char *const file = basename(code.dli_fname);
        if (!starts_with(file, "libc.so") && !starts_with(file, "libstdc++.so"))
            return false;
        if (keeps_its_blocks(code.dli_sname))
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

static void list_leaks(void)
{
    static Tally tallies[MAX_SITES]; /* by site at first; then the program's, moved to the front */
    uint32_t last_site = 0;
    for (const Block *block = NULL; (block = heap_next_live(block)) != NULL;) {
        add(&tallies[block->site], block->size, 1);
        last_site = block->site > last_site ? block->site : last_site;
    }

    Tally program = {0};
    Tally runtime = {0};
    size_t count = 0;
    for (uint32_t site = 0; site <= last_site; site++) {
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
}

/* The hooks would pull libc from under any thread that still runs, so they are called in a copy of
 * the process, which has one thread. It closes the program's files first, as they flush stdio. */
void leaks_report(void)
{
    const Interruptions before = hold_interruptions();
    const pid_t copy = fork();
    if (copy == 0) {
        const int kept = report_fd();
        for (int fd = 0; fd < kept; fd++)
            close(fd);
        closefrom(kept + 1);
        if (cxx_freeres != NULL)
            cxx_freeres();
        __libc_freeres();
        list_leaks();
        end_process(EXIT_SUCCESS);
    }
    int status = 0;
    if (copy < 0 || (waitpid(copy, &status, 0) == copy && status != 0))
        report_failure("could not look for leaks");
    allow_interruptions(&before);
}
