/* patterns FIRST COUNT: runs COUNT random programs, from seed FIRST, on mm.c and on
 * examples/segregated.c. It prints those with the highest ratio of mm.c's heap size to the other's,
 * and fails if any ratio is above BOUND. Programs whose heap is small are left out. */
#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "memlib.h"
#include "mm.h"
#include "tools/tracegen/phases.h"

int plain_init(void);
void *plain_realloc(void *bp, size_t request);

enum { HEAP_LIMIT = 1 << 28, LEAST_HEAP = 256 << 10, SHOWN = 3 };
static const double BOUND = 1.25;

typedef struct {
    uint32_t seed;
    double ratio;
} finding_t;

static void *blocks[PHASES_IDS];
static void *(*resize)(void *, size_t);

static void request(uint32_t id, uint64_t old_size, uint64_t size)
{
    blocks[id] = resize(old_size != 0 ? blocks[id] : NULL, (size_t)size);
    if (size != 0 && blocks[id] == NULL)
        errx(EXIT_FAILURE, "a request for %" PRIu64 " bytes was refused", size);
}

static size_t heap_for(uint32_t seed, bool plain, FILE *out)
{
    mem_reset_brk();
    resize = plain ? plain_realloc : mm_realloc;
    if ((plain ? plain_init() : mm_init()) != 0)
        errx(EXIT_FAILURE, "mm_init failed");
    phases_run(seed, UINT32_C(200000) << seed % 4, request, out);
    return mem_heapsize();
}

static int worst_first(const void *left, const void *right)
{
    const double a = ((const finding_t *)left)->ratio;
    const double b = ((const finding_t *)right)->ratio;
    return (a < b) - (a > b);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: patterns FIRST COUNT");
    const uint32_t first = (uint32_t)strtoul(argv[1], NULL, 10);
    const uint32_t count = (uint32_t)strtoul(argv[2], NULL, 10);
    static char memory[HEAP_LIMIT];
    mem_init_at(memory, sizeof memory);
    finding_t *const all = calloc(count + 1, sizeof *all);
    if (all == NULL)
        err(2, "calloc");
    size_t measured = 0;
    size_t over = 0;
    double logs = 0;
    for (uint32_t seed = first; seed - first < count; seed++) {
        const size_t plain = heap_for(seed, true, NULL);
        if (plain <= LEAST_HEAP)
            continue;
        const double ratio = (double)heap_for(seed, false, NULL) / (double)plain;
        all[measured++] = (finding_t){seed, ratio};
        over += ratio > BOUND;
        logs += log(ratio);
    }
    qsort(all, measured, sizeof *all, worst_first);
    for (size_t i = 0; i < SHOWN && i < measured; i++) {
        printf("seed %" PRIu32 ": %.2f times best fit's heap\n", all[i].seed, all[i].ratio);
        heap_for(all[i].seed, false, stdout);
    }
    printf("%zu programs: mean %.3f, worst %.2f, %zu above %.2f\n", measured,
           exp(logs / (double)measured), all[0].ratio, over, BOUND);
    free(all);
    return measured == 0 || over != 0;
}
