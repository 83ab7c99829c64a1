/* Reserving the heap, and walking its blocks. */
#include "heap.h"

#include <sys/mman.h>
#include <sys/param.h>

#include "memlib.h"
#include "mm.h"
#include "report.h"

/* Beyond this much, the heap and its tables ask for huge pages. Fewer misses in the TLB win back
 * part of the time that the markers cost, and a small program still pays for small pages only. */
enum { SMALL_PAGED = 1 << 20 };

Heap heap;

static void *reserve(size_t size)
{
    void *const memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        report_failure("cannot reserve a heap of %zu bytes; try a lower --limit", heap.limit);
    if (size > SMALL_PAGED)
        madvise((char *)memory + SMALL_PAGED, size - SMALL_PAGED, MADV_HUGEPAGE);
    return memory;
}

void *heap_reserve_table(size_t size)
{
    return reserve((heap.limit / BYTES_PER_ENTRY + 1) * size);
}

void heap_start(size_t limit)
{
    heap.limit = limit;
    heap.start = reserve(limit);
    heap.blocks = heap_reserve_table(sizeof(Block));
    mem_init_at(heap.start, limit);
    if (mm_init() < 0)
        report_failure("mm_init failed on a heap of %zu byte%s", limit, plural(limit));
}

const Block *heap_next_live(const Block *block)
{
    const size_t end = (mem_heapsize() + BYTES_PER_ENTRY - 1) / BYTES_PER_ENTRY;
    size_t index = 0;
    if (block != NULL) /* go on from its end, and in any case from the next entry */
        index = block_index(block) + MAX(1, block->size / BYTES_PER_ENTRY);
    while (index < end && heap.blocks[index].state != LIVE)
        index++;
    return index < end ? &heap.blocks[index] : NULL;
}
