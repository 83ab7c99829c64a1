/* Scenarios that check, with assertions, how much memory a program uses. */
#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "scenario.h"

static const size_t KIB = 1 << 10;
static const size_t MIB = 1 << 20;

static size_t resident(void)
{
    size_t pages = 0;
    FILE *const file = fopen("/proc/self/statm", "r");
    assert(fscanf(file, "%*u %zu", &pages) == 1);
    fclose(file);
    return pages * (size_t)getpagesize();
}

static size_t faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (size_t)usage.ru_minflt;
}

/* arguments[0] blocks of arguments[1] KiB from calloc, each with one byte written. */
SCENARIO(untouched)
{
    const size_t count = (size_t)atoi(arguments[0]);
    const size_t size = (size_t)atoi(arguments[1]) * KIB;
    for (size_t i = 0; i < count; i++) {
        char *const block = calloc(size, 1);
        assert(block[size - 1] == 0);
        block[0] = 1;
    }
    assert(resident() < count * size / 5);
}

/* Allocates arguments[0] buffers of arguments[1] KiB, and writes only the first byte of each. After
 * each buffer it fills arguments[2] small blocks. Prints its resident size. */
SCENARIO(unused_buffers)
{
    prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L);
    for (int i = 0; i < atoi(arguments[0]); i++) {
        memset(malloc((size_t)atoi(arguments[1]) * KIB), 1, 1);
        for (int j = 0; j < atoi(arguments[2]); j++)
            memset(malloc(200), 1, 200);
    }
    printf("%zu\n", resident());
}

SCENARIO(untouched_after_realloc)
{
    char *block = calloc(100, MIB);
    block[MIB] = 7;
    block = realloc(block, 300 * MIB);
    assert(block[MIB] == 7 && resident() < 20 * MIB);
}

/* Allocates 128 MiB in blocks of arguments[0] KiB, with small blocks between them that are never
 * freed. */
SCENARIO(freed_memory_is_returned)
{
    const size_t size = (size_t)atoi(arguments[0]) * KIB;
    char *blocks[1024];
    for (size_t i = 0; i < 128 * MIB / size; i++) {
        blocks[i] = memset(malloc(size), 1, size);
        assert(malloc(100) != NULL);
    }
    assert(resident() > 128 * MIB);
    for (size_t i = 0; i < 128 * MIB / size; i++)
        if (i % 2 == 0)
            assert(realloc(blocks[i], 10) != NULL);
        else
            free(blocks[i]);
    assert(resident() < 32 * MIB);
    malloc_trim(0);
    assert(resident() < 12 * MIB);
}

/* Fills 64 MiB with small blocks, and frees them. */
static void use_and_free_small_blocks(void)
{
    void **newest = NULL;
    for (size_t i = 0; i < 64 * MIB / 200; i++) {
        void **const block = memset(malloc(200), 1, 200);
        *block = newest;
        newest = block;
    }
    for (void **next; newest != NULL; newest = next) {
        next = *newest;
        free(newest);
    }
}

SCENARIO(small_blocks_make_room_for_large_ones)
{
    use_and_free_small_blocks();
    const size_t before = resident();
    for (size_t i = 0; i < 56; i++)
        assert(memset(malloc(MIB), 1, MIB) != NULL);
    assert(resident() < before + before / 4);
}

SCENARIO(small_blocks_are_trimmed)
{
    use_and_free_small_blocks();
    char *const kept = memset(malloc(5000), 7, 5000);
    assert(resident() > 64 * MIB && malloc_trim(0) == 1 && resident() < 8 * MIB);
    assert(kept[0] == 7 && kept[4999] == 7);
    use_and_free_small_blocks();
    assert(resident() < 80 * MIB);
}

SCENARIO(freed_is_reused)
{
    const size_t before = faults();
    for (size_t i = 0; i < 200; i++)
        free(memset(malloc(MIB - i % 3 * 100 * KIB), 1, MIB / 2));
    assert(faults() - before < 10 * MIB / (size_t)getpagesize());
}

SCENARIO(threshold_rises)
{
    for (size_t round = 0; round < 2; round++) {
        void *const modest = malloc(200 * KIB);
        void *const large = malloc(600 * KIB);
        assert(mallinfo2().hblks == 2 - round);
        free(modest);
        free(large);
    }
}

/* Random calls, from a fixed seed, with sizes on both sides of every threshold. Each block is
 * filled with its own number. */
SCENARIO(sizes_of_all_kinds)
{
    enum { BLOCKS = 40, STRIDE = 509 };
    unsigned char *blocks[BLOCKS] = {0};
    size_t sizes[BLOCKS] = {0};
    srandom(1);
    for (int round = 0; round < 4000; round++) {
        const int i = (int)(random() % BLOCKS);
        const int call = (int)(random() % 5);
        const size_t size = 1 +
                            (size_t)random() % (call == 0 ? sizes[i] + 9 : KIB << random() % 12) +
                            (call == 0 ? sizes[i] / 2 : 0);
        const size_t alignment = (size_t)16 << (call == 2 ? random() % 16 : 0);
        if (call > 1)
            free(blocks[i]);
        blocks[i] = call <= 1   ? realloc(blocks[i], size)
                    : call == 3 ? calloc(size, 1)
                                : memalign(alignment, size);
        assert(blocks[i] != NULL && (uintptr_t)blocks[i] % alignment == 0);
        for (size_t at = 0; at < size; at += STRIDE)
            assert(call <= 1 ? at >= sizes[i] || blocks[i][at] == i + 1
                             : call != 3 || blocks[i][at] == 0);
        assert(malloc_usable_size(blocks[i]) >= size);
        memset(blocks[i], i + 1, malloc_usable_size(blocks[i]));
        sizes[i] = size;
    }
}

SCENARIO(block_past_4_gib)
{
    const size_t size = 4100 * MIB;
    char *block = malloc(size);
    block[size - 1] = 7;
    block = realloc(block, size + 100 * MIB);
    assert(block[size - 1] == 7 && malloc_usable_size(block) >= size + 100 * MIB);
    free(block);
}

/* With huge pages, the redzones that the guard writes would make the whole heap resident. */
SCENARIO(heap_past_4_gib)
{
    prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L);
    for (size_t i = 0; i < 35000; i++)
        assert(malloc(127 * KIB) != NULL);
    assert(mallinfo2().arena > 4200 * (uint64_t)MIB);
    char *const block = malloc(100 * KIB);
    free(realloc(memset(block, 1, 100 * KIB), 120 * KIB));
}

/* Run under a ulimit -v of 400 MB. The heap must not reserve address space that it does not use. */
SCENARIO(room_for_a_mapping)
{
    assert(malloc(1) != NULL);
    free(malloc(300 * MIB));
    assert(mmap(NULL, 350 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

static size_t in_use(void)
{
    const struct mallinfo2 info = mallinfo2();
    assert(info.uordblks + info.fordblks == info.arena);
    return info.uordblks + info.hblkhd;
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
SCENARIO(statistics)
{
    static const size_t sizes[] = {200, 5000, 100000, 1000000};
    for (size_t kind = 0; kind < 4; kind++) {
        void *blocks[500];
        const size_t before = in_use();
        for (size_t i = 0; i < 500; i++)
            blocks[i] = realloc(malloc(sizes[kind] / 2), sizes[kind]);
        const size_t added = in_use() - before;
        assert(added >= 500 * sizes[kind] && added < 700 * sizes[kind]);
        assert(mallinfo().hblks == (kind == 3 ? 500 : 0));
        for (size_t i = 0; i < 500; i++)
            free(blocks[i]);
        assert(in_use() < before + added / 10);
    }
    malloc_stats();
}

/* Prints malloc_info's report, and then the figures that it must contain. */
SCENARIO(print_malloc_info)
{
    setbuf(stdout, NULL);
    assert(malloc(100 * KIB) != NULL && malloc(MIB) != NULL);
    const struct mallinfo2 info = mallinfo2();
    assert(malloc_info(1, stdout) != 0 && malloc_info(0, stdout) == 0);
    fprintf(stderr, "%zu %zu %zu\n", info.arena, info.fordblks, info.hblkhd);
}
