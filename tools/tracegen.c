/* tracegen: writes a synthetic trace on standard output. The same arguments give the same bytes. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/rng.h"

enum { MAX_ARGUMENT = 1 << 24 };

typedef struct {
    uint32_t count, small, large; /* each pattern says what it makes of them */
    rng_t rng;
    FILE *out;       /* NULL while the requests are only being counted */
    uint64_t *sizes; /* by id; 0 when not live */
    uint32_t ids;
    uint64_t requests, live_bytes, peak_bytes;
} generator_t;

/* ---- Requests ---- */

/* Makes block `id` this size: by malloc if it is not live, by free if the size is 0. */
static void resize(generator_t *g, uint32_t id, uint64_t size)
{
    const uint64_t old = g->sizes[id];
    if (old == 0 && size == 0)
        return;
    if (g->out != NULL && size == 0)
        fprintf(g->out, "f %" PRIu32 "\n", id);
    else if (g->out != NULL)
        fprintf(g->out, "%c %" PRIu32 " %" PRIu64 "\n", old == 0 ? 'a' : 'r', id, size);
    g->sizes[id] = size;
    g->ids = id < g->ids ? g->ids : id + 1;
    g->requests++;
    g->live_bytes = g->live_bytes - old + size;
    g->peak_bytes = g->live_bytes > g->peak_bytes ? g->live_bytes : g->peak_bytes;
}

static void release(generator_t *g, uint32_t id)
{
    resize(g, id, 0);
}

/* Frees block `id` if it is live, and allocates it afresh. */
static void replace(generator_t *g, uint32_t id, uint32_t size)
{
    release(g, id);
    resize(g, id, size);
}

static void release_all(generator_t *g)
{
    for (uint32_t id = 0; id < g->ids; id++)
        release(g, id);
}

/* ---- Patterns. Each uses ids below 3 * count + 3; the table after them says what they do. ---- */

static void coalesce(generator_t *g)
{
    for (uint32_t round = 0; round < g->count; round++) {
        resize(g, 0, g->small);
        resize(g, 1, g->large);
        release_all(g);
        resize(g, 2, g->small + g->large);
        release_all(g);
    }
}

static void alternate(generator_t *g)
{
    for (uint32_t i = 0; i < g->count; i++) {
        resize(g, 2 * i, g->small);
        resize(g, 2 * i + 1, g->large);
    }
    for (uint32_t i = 0; i < g->count; i++)
        release(g, 2 * i + 1);
    for (uint32_t i = 0; i < g->count; i++)
        resize(g, 2 * g->count + i, g->small + g->large);
}

static void uniform(generator_t *g)
{
    for (uint32_t step = 0; step < 3 * g->count; step++) {
        const uint32_t id = rng_below(&g->rng, g->count);
        replace(g, id, rng_between(&g->rng, g->small, g->large));
    }
}

static void skewed(generator_t *g)
{
    for (uint32_t id = 0; id < g->count; id++)
        resize(g, id, rng_skewed(&g->rng, g->small, g->large));
    for (uint32_t step = 0; step < 2 * g->count; step++) {
        const uint32_t id = rng_below(&g->rng, g->count);
        replace(g, id, rng_skewed(&g->rng, g->small, g->large));
    }
}

static void grow(generator_t *g)
{
    resize(g, 2, g->large);
    for (uint32_t step = 0; step < g->count; step++) {
        resize(g, step % 2, g->small);
        release(g, (step + 1) % 2);
        resize(g, 2, g->sizes[2] + g->small);
    }
}

static void buffers(generator_t *g)
{
    for (uint32_t step = 0; step < 100 * g->count; step++) {
        const uint32_t id = rng_below(&g->rng, g->count);
        resize(g, id, g->sizes[id] + rng_between(&g->rng, g->small, g->large));
    }
}

static void objects(generator_t *g)
{
    enum { TYPES = 8 };
    uint32_t types[TYPES];
    for (size_t type = 0; type < TYPES; type++)
        types[type] = rng_skewed(&g->rng, g->small, g->large);
    for (uint32_t id = 0; id < 3 * g->count; id++) {
        resize(g, id, types[rng_skewed(&g->rng, 1, TYPES) - 1]);
        const uint32_t age = rng_skewed(&g->rng, 1, g->count);
        if (age <= id)
            release(g, id - age);
    }
}

static void phases(generator_t *g)
{
    const uint64_t budget = (uint64_t)g->count * g->small;
    for (uint32_t size = g->small; size <= g->large; size *= 3) {
        for (uint32_t id = 0; g->live_bytes < budget; id++)
            resize(g, id, rng_between(&g->rng, size, 2 * size));
        release_all(g);
    }
    resize(g, 0, budget);
}

static void misses(generator_t *g)
{
    for (uint32_t id = 0; id < 2 * g->count; id++)
        resize(g, id, g->small);
    for (uint32_t i = 0; i < g->count; i++)
        release(g, 2 * i);
    for (uint32_t i = 0; i < g->count; i++)
        resize(g, 2 * i, g->large);
}

static void flushes(generator_t *g)
{
    for (uint32_t i = 0; i < g->count; i++) {
        for (uint32_t id = 0; id < 3; id++)
            resize(g, id, rng_between(&g->rng, 1, g->small));
        for (uint32_t id = 0; id < 3; id++)
            release(g, id);
        resize(g, 3 + i, g->large);
    }
}

static const struct {
    const char *name;
    void (*run)(generator_t *);
    const char *description;
} patterns[] = {
    {"coalesce", coalesce, "COUNT times: free SMALL and LARGE, then ask for their sum"},
    {"alternate", alternate, "COUNT pairs of SMALL and LARGE; free each LARGE; ask for the sums"},
    {"uniform", uniform, "up to COUNT blocks, SMALL to LARGE, replaced at random"},
    {"skewed", skewed, "COUNT blocks, SMALL to LARGE but mostly small, replaced at random"},
    {"grow", grow, "a LARGE block grows COUNT times by SMALL, among short-lived blocks"},
    {"buffers", buffers, "COUNT buffers all grow by realloc, in steps of SMALL to LARGE"},
    {"objects", objects, "about COUNT objects of eight sizes, SMALL to LARGE; most die young"},
    {"phases", phases, "COUNT * SMALL bytes, all freed, in ever larger blocks up to LARGE"},
    {"misses", misses, "COUNT holes of SMALL, then COUNT requests for LARGE"},
    {"flushes", flushes, "COUNT times: free blocks of up to SMALL, then grow the heap by LARGE"},
};
enum { PATTERNS = sizeof patterns / sizeof *patterns };

/* ---- Command line ---- */

static _Noreturn void usage(void)
{
    fprintf(stderr, "usage: tracegen PATTERN COUNT SMALL LARGE SEED\n");
    fprintf(stderr, "Numbers run from 1 to %d, and SMALL is at most LARGE.\n\n", MAX_ARGUMENT);
    for (size_t i = 0; i < PATTERNS; i++)
        fprintf(stderr, "  %-10s %s\n", patterns[i].name, patterns[i].description);
    exit(2);
}

static uint32_t number(const char *text)
{
    char *end;
    const long value = strtol(text, &end, 10);
    if (*end != '\0' || value < 1 || value > MAX_ARGUMENT)
        usage();
    return (uint32_t)value;
}

/* Runs a pattern on a copy of `g`, frees what it left live, and returns the copy. */
static generator_t generate(generator_t g, size_t pattern)
{
    patterns[pattern].run(&g);
    release_all(&g);
    return g;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        usage();
    size_t pattern = 0;
    while (pattern < PATTERNS && strcmp(patterns[pattern].name, argv[1]) != 0)
        pattern++;
    generator_t g = {.count = number(argv[2]),
                     .small = number(argv[3]),
                     .large = number(argv[4]),
                     .rng = rng_seeded(number(argv[5]))};
    if (pattern == PATTERNS || g.small > g.large)
        usage();
    g.sizes = calloc(3 * (size_t)g.count + 3, sizeof *g.sizes);
    if (g.sizes == NULL) {
        perror("tracegen");
        return EXIT_FAILURE;
    }

    /* The header comes first but counts what follows, so the pattern runs twice. A suggested heap
     * size below 4 would read as another dialect's header. */
    const generator_t counted = generate(g, pattern);
    printf("%" PRIu64 "\n%" PRIu32 "\n%" PRIu64 "\n1\n", counted.peak_bytes + 4, counted.ids,
           counted.requests);
    g.out = stdout;
    generate(g, pattern);
    free(g.sizes);

    const bool written = fflush(stdout) == 0 && !ferror(stdout);
    if (!written)
        perror("tracegen");
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
