/* scaling: runs one workload directly on the allocator, and prints how many calls it made.
 * scaling.sh runs it under callgrind, at sizes that would be too slow to replay from a file. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "memlib.h"
#include "mm.h"
#include "tools/tracegen/workload.h"

static void **blocks;

static void require(int succeeded, const char *what)
{
    if (!succeeded) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

static void call_allocator(uint32_t id, uint64_t old_size, uint64_t size)
{
    if (size == 0) {
        mm_free(blocks[id]);
        return;
    }
    blocks[id] = old_size == 0 ? mm_malloc((size_t)size) : mm_realloc(blocks[id], (size_t)size);
    require(blocks[id] != NULL, "the allocator");
}

int main(int argc, char **argv)
{
    const workload_t load = parse_workload(argc, argv);
    void *const heap = mmap(NULL, UINT32_MAX, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(heap != MAP_FAILED, "mmap");
    blocks = calloc(most_ids(load), sizeof *blocks);
    require(blocks != NULL, "calloc");
    mem_init_at(heap, UINT32_MAX);
    require(mm_init() == 0, "mm_init");
    printf("%" PRIu64 "\n", run_workload(load, call_allocator).requests);
    return EXIT_SUCCESS;
}
