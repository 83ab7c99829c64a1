#include "tools/tracegen/workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/tracegen/rng.h"

enum { MAX_ARGUMENT = 1 << 24 };

struct generator {
    workload_t load;
    request_sink_t *sink;
    rng_t rng;
    uint64_t *sizes; /* by id; 0 when not live */
    uint64_t live_bytes;
    totals_t totals;
};

/* ---- Requests ---- */

/* Makes block `id` this size: by malloc if it is not live, by free if the size is 0. */
static void resize(generator_t *g, uint32_t id, uint64_t size)
{
    const uint64_t old = g->sizes[id];
    if (old == 0 && size == 0)
        return;
    if (g->sink != NULL)
        g->sink(id, old, size);
    g->sizes[id] = size;
    g->live_bytes = g->live_bytes - old + size;
    g->totals.requests++;
    if (id >= g->totals.ids)
        g->totals.ids = id + 1;
    if (g->live_bytes > g->totals.peak_bytes)
        g->totals.peak_bytes = g->live_bytes;
}

static void release(generator_t *g, uint32_t id)
{
    resize(g, id, 0);
}

/* Frees block `id` if it is live, and allocates it again. */
static void replace(generator_t *g, uint32_t id, uint32_t size)
{
    release(g, id);
    resize(g, id, size);
}

static void release_all(generator_t *g)
{
    for (uint32_t id = 0; id < g->totals.ids; id++)
        release(g, id);
}

/* ---- Patterns. Their ids stay below most_ids. The table after them describes each one. ---- */

static void coalesce(generator_t *g)
{
    for (uint32_t round = 0; round < g->load.count; round++) {
        resize(g, 0, g->load.small);
        resize(g, 1, g->load.large);
        release_all(g);
        resize(g, 2, g->load.small + g->load.large);
        release_all(g);
    }
}

/* A random size within `percent` percent of `size`. */
static uint32_t about(generator_t *g, uint32_t size, uint32_t percent)
{
    const uint32_t spread = size * percent / 100;
    return rng_between(&g->rng, size - spread, size + spread);
}

static void alternate_about(generator_t *g, uint32_t percent)
{
    for (uint32_t i = 0; i < g->load.count; i++) {
        resize(g, 2 * i, about(g, g->load.small, percent));
        resize(g, 2 * i + 1, about(g, g->load.large, percent));
    }
    for (uint32_t i = 0; i < g->load.count; i++)
        release(g, 2 * i + 1);
    for (uint32_t i = 0; i < g->load.count; i++)
        resize(g, 2 * g->load.count + i, about(g, g->load.small + g->load.large, percent));
}

static void alternate(generator_t *g)
{
    alternate_about(g, 0);
}

static void wobble(generator_t *g)
{
    alternate_about(g, 7);
}

static void drift(generator_t *g)
{
    const uint64_t steps = 12 * (uint64_t)g->load.count;
    for (uint64_t step = 0; step < steps; step++) {
        const uint32_t gain = (uint32_t)((g->load.large - g->load.small) * step / steps);
        const uint32_t id = rng_below(&g->rng, g->load.count);
        replace(g, id, about(g, g->load.small + gain, 4));
    }
}

static void server(generator_t *g)
{
    enum { CLIENTS = 150 };
    for (uint32_t client = 0; client < CLIENTS; client++) {
        const uint32_t size = rng_between(&g->rng, g->load.small, g->load.large);
        const uint32_t blocks = rng_between(&g->rng, g->load.count / 4 + 1, g->load.count);
        const uint32_t kept = rng_below(&g->rng, blocks);
        for (uint32_t id = 0; id < blocks; id++)
            replace(g, id == kept ? g->load.count + client % g->load.count : id, size);
        for (uint32_t id = 0; id < blocks; id++)
            release(g, id);
    }
}

/* Allocates blocks of one size, frees seven eighths at random, and refills half with another. */
static void thin_out(generator_t *g, uint32_t first, uint32_t second)
{
    const uint64_t budget = 2 * (uint64_t)g->load.count * g->load.small;
    uint32_t next = 0;
    while (g->live_bytes < budget)
        resize(g, next++, first);
    for (uint32_t id = 0; id < next; id++)
        if (rng_below(&g->rng, 8) != 0)
            release(g, id);
    for (uint64_t bytes = second; bytes <= budget / 2; bytes += second)
        resize(g, next++, second);
}

static void thin_up(generator_t *g)
{
    thin_out(g, g->load.small, g->load.large);
}

static void thin_down(generator_t *g)
{
    thin_out(g, g->load.large, g->load.small);
}

static void uniform(generator_t *g)
{
    for (uint32_t step = 0; step < 3 * g->load.count; step++) {
        const uint32_t id = rng_below(&g->rng, g->load.count);
        replace(g, id, rng_between(&g->rng, g->load.small, g->load.large));
    }
}

static void skewed(generator_t *g)
{
    for (uint32_t id = 0; id < g->load.count; id++)
        resize(g, id, rng_skewed(&g->rng, g->load.small, g->load.large));
    for (uint32_t step = 0; step < 2 * g->load.count; step++) {
        const uint32_t id = rng_below(&g->rng, g->load.count);
        replace(g, id, rng_skewed(&g->rng, g->load.small, g->load.large));
    }
}

static void grow(generator_t *g)
{
    resize(g, 2, g->load.large);
    for (uint32_t step = 0; step < g->load.count; step++) {
        resize(g, step % 2, g->load.small);
        release(g, (step + 1) % 2);
        resize(g, 2, g->sizes[2] + g->load.small);
    }
}

static void buffers(generator_t *g)
{
    for (uint32_t step = 0; step < 100 * g->load.count; step++) {
        const uint32_t id = rng_below(&g->rng, g->load.count);
        resize(g, id, g->sizes[id] + rng_between(&g->rng, g->load.small, g->load.large));
    }
}

static void objects(generator_t *g)
{
    enum { TYPES = 8 };
    uint32_t types[TYPES];
    for (size_t type = 0; type < TYPES; type++)
        types[type] = rng_skewed(&g->rng, g->load.small, g->load.large);
    for (uint32_t id = 0; id < 3 * g->load.count; id++) {
        resize(g, id, types[rng_skewed(&g->rng, 1, TYPES) - 1]);
        const uint32_t age = rng_skewed(&g->rng, 1, g->load.count);
        if (age <= id)
            release(g, id - age);
    }
}

static void phases(generator_t *g)
{
    const uint64_t budget = (uint64_t)g->load.count * g->load.small;
    for (uint32_t size = g->load.small; size <= g->load.large; size *= 3) {
        for (uint32_t id = 0; g->live_bytes < budget; id++)
            resize(g, id, rng_between(&g->rng, size, 2 * size));
        release_all(g);
    }
    resize(g, 0, budget);
}

static void misses(generator_t *g)
{
    for (uint32_t id = 0; id < 2 * g->load.count; id++)
        resize(g, id, g->load.small);
    for (uint32_t i = 0; i < g->load.count; i++)
        release(g, 2 * i);
    for (uint32_t i = 0; i < g->load.count; i++)
        resize(g, 2 * i, g->load.large);
}

static void flushes(generator_t *g)
{
    for (uint32_t i = 0; i < g->load.count; i++) {
        for (uint32_t id = 0; id < 3; id++)
            resize(g, id, rng_between(&g->rng, 1, g->load.small));
        for (uint32_t id = 0; id < 3; id++)
            release(g, id);
        resize(g, 3 + i, g->load.large);
    }
}

const pattern_t patterns[] = {
    {"coalesce", coalesce, "COUNT times: allocate and free SMALL and LARGE, then their sum"},
    {"alternate", alternate, "COUNT pairs of SMALL and LARGE; free each LARGE; allocate the sums"},
    {"wobble", wobble, "like alternate, but every size varies by up to 7%"},
    {"drift", drift, "COUNT blocks, replaced at random, whose size rises from SMALL to LARGE"},
    {"server", server, "bursts of up to COUNT equal blocks, SMALL to LARGE; each keeps one"},
    {"thin-up", thin_up, "allocate 2 * COUNT SMALL blocks, free most, then allocate LARGE ones"},
    {"thin-down", thin_down, "like thin-up, but the same bytes in LARGE blocks first, then SMALL"},
    {"uniform", uniform, "up to COUNT blocks, SMALL to LARGE, replaced at random"},
    {"skewed", skewed, "COUNT blocks, SMALL to LARGE but mostly small, replaced at random"},
    {"grow", grow, "a LARGE block grows COUNT times by SMALL, among short-lived blocks"},
    {"buffers", buffers, "COUNT buffers all grow by realloc, in steps of SMALL to LARGE"},
    {"objects", objects, "about COUNT objects of eight sizes, SMALL to LARGE; many short-lived"},
    {"phases", phases, "allocate and free COUNT * SMALL bytes, with sizes rising to LARGE"},
    {"misses", misses, "COUNT free blocks of SMALL, then COUNT requests for LARGE"},
    {"flushes", flushes, "COUNT times: free blocks of up to SMALL, then grow the heap by LARGE"},
    {NULL, NULL, NULL},
};

/* ---- Interface ---- */

const pattern_t *find_pattern(const char *name)
{
    for (const pattern_t *pattern = patterns; pattern->name != NULL; pattern++)
        if (strcmp(pattern->name, name) == 0)
            return pattern;
    return NULL;
}

static _Noreturn void usage(const char *program)
{
    fprintf(stderr, "usage: %s PATTERN COUNT SMALL LARGE SEED\n", program);
    fprintf(stderr, "Numbers run from 1 to %d, and SMALL is at most LARGE.\n\n", MAX_ARGUMENT);
    for (const pattern_t *pattern = patterns; pattern->name != NULL; pattern++)
        fprintf(stderr, "  %-10s %s\n", pattern->name, pattern->description);
    exit(2);
}

static uint32_t number(char **argv, size_t index)
{
    char *end;
    const long value = strtol(argv[index], &end, 10);
    if (*end != '\0' || value < 1 || value > MAX_ARGUMENT)
        usage(argv[0]);
    return (uint32_t)value;
}

workload_t parse_workload(int argc, char **argv)
{
    if (argc != 6)
        usage(argv[0]);
    const workload_t load = {find_pattern(argv[1]), number(argv, 2), number(argv, 3),
                             number(argv, 4), number(argv, 5)};
    if (load.pattern == NULL || load.small > load.large)
        usage(argv[0]);
    return load;
}

size_t most_ids(workload_t load)
{
    return 3 * (size_t)load.count + 3;
}

totals_t run_workload(workload_t load, request_sink_t *sink)
{
    generator_t g = {.load = load, .sink = sink, .rng = rng_seeded(load.seed)};
    g.sizes = calloc(most_ids(load), sizeof *g.sizes);
    if (g.sizes == NULL) {
        perror(load.pattern->name);
        exit(EXIT_FAILURE);
    }
    load.pattern->run(&g);
    release_all(&g);
    free(g.sizes);
    return g.totals;
}
