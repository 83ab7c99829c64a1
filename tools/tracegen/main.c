/* tracegen: writes a synthetic trace on standard output. The same arguments give the same bytes.
 * "--vary N" before them changes the seed, the count and the sizes by amounts that depend on N. */
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/trace/header.h"
#include "tools/tracegen/rng.h"
#include "tools/tracegen/workload.h"

static void print_request(uint32_t id, uint64_t old_size, uint64_t size)
{
    id = header_nth_safe_id(id);
    if (size == 0)
        printf("f %" PRIu32 "\n", id);
    else
        printf("%c %" PRIu32 " %" PRIu64 "\n", old_size == 0 ? 'a' : 'r', id, size);
}

/* A random value within 30% of `number`. */
static uint32_t near(rng_t *rng, uint32_t number)
{
    return rng_between(rng, number - number * 3 / 10, number + number * 3 / 10);
}

/* Some patterns use no random numbers, so their count and sizes change too. */
static workload_t vary(workload_t load, const char *text)
{
    char *end = NULL;
    const unsigned long long variation = strtoull(text, &end, 10);
    if (end == text || *end != '\0' || variation > UINT32_MAX)
        errx(2, "--vary and SEED need a whole number up to %" PRIu32 ", not '%s'", UINT32_MAX,
             text);
    rng_t rng = rng_seeded((uint32_t)variation);
    load.seed += rng_below(&rng, 1 << 24);
    rng = rng_seeded(load.seed);
    load.count = near(&rng, load.count);
    load.small = near(&rng, load.small);
    load.large = near(&rng, load.large);
    load.large = load.large > load.small ? load.large : load.small;
    return load;
}

int main(int argc, char **argv)
{
    const bool varied = argc > 2 && strcmp(argv[1], "--vary") == 0;
    const char *const variation = varied ? argv[2] : NULL;
    if (varied)
        argv[2] = argv[0];
    workload_t load = parse_workload(argc - 2 * varied, argv + 2 * varied);
    if (varied)
        load = vary(load, variation);

    /* The header comes first but counts what follows, so the workload runs twice. */
    const totals_t totals = run_workload(load, NULL);
    const uint64_t suggested_heap = totals.peak_bytes + HEADER_MAX_WEIGHT + 1;
    fputs(header_format(suggested_heap, header_nth_safe_id(totals.ids - 1) + 1,
                        (uint32_t)totals.requests, 0)
              .text,
          stdout);
    run_workload(load, print_request);

    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;
    perror("tracegen");
    return EXIT_FAILURE;
}
