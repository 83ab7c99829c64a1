#include "heap.h"

#include "memlib.h"

static const struct mdriver_memlib OURS = {
    .reset = mem_reset_brk, .start = mem_heap_lo, .size = mem_heapsize};
static const struct mdriver_memlib *heap = &OURS;

void heap_use(const struct mdriver_memlib *memlib)
{
    heap = memlib;
}

void heap_start_pass(redzone_mode_t mode)
{
    if (heap == &OURS)
        redzone_reset(mode);
    else
        heap->reset();
}

void heap_empty(void)
{
    heap->reset();
}

uintptr_t heap_start(void)
{
    return (uintptr_t)heap->start();
}

size_t heap_size(void)
{
    return heap->size();
}

size_t heap_largest_size(void)
{
    return heap == &OURS ? redzone_heap_size() : heap->size();
}
