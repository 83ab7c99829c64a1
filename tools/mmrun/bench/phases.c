/* Programs whose block sizes change from one phase to the next. An allocator that keeps freed
 * memory for its old size needs much more memory here than the program ever has live. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/tracegen/rng.h"

enum { MIB = 1 << 20, PHASES = 10, ONE_IN = 50 };

/* Every block starts with a link, so the program needs no other memory. */
typedef struct block {
    struct block *next;
} block_t;

/* Allocates and fills `bytes` in blocks of `least` to `most` bytes. Returns them as a list. */
static block_t *allocate(rng_t *rng, size_t bytes, uint32_t least, uint32_t most)
{
    block_t *list = NULL;
    for (size_t total = 0, size; total < bytes; total += size) {
        size = least + rng_below(rng, most - least + 1);
        block_t *const block = malloc(size);
        if (block == NULL)
            err(EXIT_FAILURE, "malloc");
        memset(block, 1, size);
        block->next = list;
        list = block;
    }
    return list;
}

static block_t *survivors;

/* Frees a list, except for about one block in ONE_IN. Those survive, in random places, in groups of
 * `adjacent` blocks that were allocated one after another. With 0, nothing survives. */
static void free_most(rng_t *rng, block_t *list, uint32_t adjacent)
{
    for (uint32_t to_keep = 0; list != NULL;) {
        block_t *const block = list;
        list = block->next;
        if (to_keep == 0 && adjacent != 0 && rng_below(rng, ONE_IN * adjacent) == 0)
            to_keep = adjacent;
        if (to_keep == 0) {
            free(block);
        } else {
            to_keep--;
            block->next = survivors;
            survivors = block;
        }
    }
}

/* Each phase uses larger blocks than the one before, and leaves survivors. */
static void grow_sizes(rng_t *rng, uint32_t adjacent)
{
    for (uint32_t phase = 0, size = 40; phase < PHASES; phase++, size += 20)
        free_most(rng, allocate(rng, 32 * MIB, size, size + 8), adjacent);
}

int main(int argc, char **argv)
{
    rng_t rng = rng_seeded(1);
    const char *const pattern = argc == 2 ? argv[1] : "";
    if (strcmp(pattern, "single") == 0) {
        grow_sizes(&rng, 1);
    } else if (strcmp(pattern, "adjacent") == 0) {
        grow_sizes(&rng, 3);
    } else if (strcmp(pattern, "large") == 0) {
        free_most(&rng, allocate(&rng, 128 * MIB, 16, 300), 0);
        survivors = allocate(&rng, 128 * MIB, MIB / 4, 2 * MIB);
    } else {
        errx(EXIT_FAILURE, "usage: phases single|adjacent|large");
    }
    size_t count = 0;
    for (const block_t *block = survivors; block != NULL; block = block->next)
        count++;
    printf("%zu blocks are live\n", count);
    return 0;
}
