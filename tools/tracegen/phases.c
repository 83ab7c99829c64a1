#include "tools/tracegen/phases.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

#include "tools/tracegen/rng.h"

enum { MOST_PHASES = 6, MOST_TYPES = 24, MOST_BLOCKS = PHASES_IDS / MOST_PHASES / 2 };

static struct {
    request_sink_t *sink;
    rng_t rng;
    rng_t style; /* chooses everything but the sizes; in some programs it repeats in each phase */
    uint32_t sizes[PHASES_IDS]; /* by id; 0 when not live */
    uint32_t first, count;      /* this phase's ids; the next `count` are for temporaries */
    uint32_t least, most;       /* the range of this phase's sizes */
    uint32_t types[MOST_TYPES]; /* the only sizes that the phase uses, */
    uint32_t type_count;        /* unless this is 0 */
} p;

static uint32_t between(uint32_t low, uint32_t high)
{
    return rng_between(&p.rng, low, high);
}

static uint32_t choose(uint32_t low, uint32_t high)
{
    return rng_between(&p.style, low, high);
}

static void resize(uint32_t id, uint32_t size)
{
    if (p.sizes[id] != 0 || size != 0)
        p.sink(id, p.sizes[id], size);
    p.sizes[id] = size;
}

static uint32_t next_size(void)
{
    return p.type_count != 0 ? p.types[rng_skewed(&p.rng, 1, p.type_count) - 1]
                             : rng_skewed(&p.rng, p.least, p.most);
}

static void replace(uint32_t id)
{
    resize(id, 0);
    resize(id, next_size());
}

static uint32_t any_id(void)
{
    return p.first + rng_below(&p.rng, p.count);
}

/* ---- Ways of using blocks ---- */

static void fill(void)
{
    for (uint32_t i = 0; i < p.count; i++)
        replace(p.first + i);
}

static void replace_at_random(void)
{
    for (uint32_t step = 0; step < 4 * p.count; step++)
        replace(any_id());
}

static void replace_oldest(void)
{
    for (uint32_t round = 0; round < 4; round++)
        fill();
}

/* Allocates long-lived blocks, with a short-lived block before each. */
static void fill_with_temporaries(void)
{
    const uint32_t lifetime = rng_skewed(&p.rng, 1, p.count);
    const uint32_t largest = rng_skewed(&p.rng, 16, 2 * p.most + 16);
    for (uint32_t i = 0; i < p.count + lifetime; i++) {
        const uint32_t temporary = p.first + p.count + i % lifetime;
        resize(temporary, 0);
        if (i < p.count) {
            resize(temporary, between(largest / 2, largest));
            replace(p.first + i);
        }
    }
}

/* Bursts are allocated and freed, but a few blocks of each stay. */
static void keep_some_of_each_burst(void)
{
    const uint32_t burst = between(p.count / 16 + 1, p.count);
    const uint32_t one_in = between(2, 12);
    for (uint32_t kept = 0; kept < p.count;) {
        for (uint32_t i = 0; i < burst; i++)
            replace(i % one_in == 0 && kept < p.count ? p.first + kept++ : p.first + p.count + i);
        for (uint32_t i = 0; i < burst; i++)
            resize(p.first + p.count + i, 0);
    }
}

/* A string grows by malloc, copy and free, and one block is kept at each step. */
static void grow_a_string(void)
{
    const uint32_t step = between(1, p.least / 16 + 3);
    for (uint32_t i = 0; i < p.count; i++) {
        resize(p.first + p.count + i % 2, 100 + step * i);
        resize(p.first + p.count + (i + 1) % 2, 0);
        replace(p.first + i);
    }
}

static void edit_lines(void)
{
    fill();
    for (uint32_t step = 0; step < 4 * p.count; step++) {
        const uint32_t id = any_id();
        const uint32_t size = p.sizes[id] + between(0, 12);
        resize(id, size > 4 ? size - 4 : 1);
    }
}

static void double_arrays(void)
{
    for (uint32_t step = 0; step < 3 * p.count; step++) {
        const uint32_t id = any_id();
        const uint32_t size = p.sizes[id] != 0 ? 2 * p.sizes[id] : next_size() / 8 + 1;
        if (size <= 8 * p.most)
            resize(id, size);
    }
}

static const struct {
    const char *name;
    void (*run)(void);
} WAYS[] = {{"fill", fill},
            {"fill", fill},
            {"replace at random", replace_at_random},
            {"replace the oldest", replace_oldest},
            {"fill among temporaries", fill_with_temporaries},
            {"bursts", keep_some_of_each_burst},
            {"grow a string", grow_a_string},
            {"edit lines", edit_lines},
            {"double arrays", double_arrays}};

/* ---- A phase ---- */

static void choose_sizes(uint32_t bytes)
{
    const uint32_t kind = choose(0, 4);
    p.least = rng_skewed(&p.rng, 8, choose(0, 2) != 0 ? 256 : 4096);
    p.most = kind < 2 ? p.least : kind == 2 ? p.least + p.least / 8 : p.least * between(2, 16);
    p.type_count = 0;
    const uint32_t types = kind == 3 ? between(2, MOST_TYPES) : 0;
    for (uint32_t i = 0; i < types; i++)
        p.types[i] = next_size();
    p.type_count = types;
    uint64_t sum = 0;
    for (uint32_t i = 0; i < 64; i++)
        sum += next_size();
    const uint64_t count = 64 * (uint64_t)between(bytes / 3, bytes) / sum + 2;
    p.count = count < MOST_BLOCKS ? (uint32_t)count : MOST_BLOCKS;
}

/* Keeps `kept` of every `period` blocks, consecutive or at random, and frees the others in one of
 * three orders. */
static void thin_out(uint32_t from, FILE *out)
{
    static const char *const ORDERS[] = {"upward", "downward", "shuffled"};
    const uint32_t period = rng_skewed(&p.style, 2, 128);
    const uint32_t kept = rng_skewed(&p.style, 1, period) - (choose(0, 5) == 0);
    const bool at_random = choose(0, 1) == 0;
    const uint32_t order = choose(0, 2);
    const uint32_t count = p.first + p.count - from;
    const uint64_t strides[] = {1, count - 1, 1000003}; /* a prime above any count */
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = (uint32_t)(i * strides[order] % count);
        if ((at_random ? rng_below(&p.rng, period) : index % period) >= kept)
            resize(from + index, 0);
    }
    if (out != NULL)
        fprintf(out, "; of %s blocks keep %" PRIu32 " in %" PRIu32 " %s, freeing %s\n",
                from == p.first ? "these" : "all", kept, period,
                at_random ? "at random" : "in a row", ORDERS[order]);
}

void phases_run(uint32_t seed, uint32_t bytes, request_sink_t *sink, FILE *out)
{
    memset(&p, 0, sizeof p);
    p.sink = sink;
    p.rng = rng_seeded(seed * UINT32_C(2654435761)); /* spreads out nearby seeds */
    const bool repeats = between(0, 1) == 0;
    const uint32_t style = between(0, INT32_MAX - 1);
    for (uint32_t left = between(2, MOST_PHASES); left > 0; left--, p.first += 2 * p.count) {
        p.style = rng_seeded(repeats ? style : between(0, INT32_MAX - 1));
        choose_sizes(bytes);
        const uint32_t way = choose(0, sizeof WAYS / sizeof *WAYS - 1);
        if (out != NULL)
            fprintf(out, "  %s: %" PRIu32 " blocks of %" PRIu32 " to %" PRIu32 " bytes%s",
                    WAYS[way].name, p.count, p.least, p.most,
                    p.type_count != 0 ? ", in a few sizes" : "");
        WAYS[way].run();
        thin_out(choose(0, 3) == 0 ? 0 : p.first, out);
    }
}
