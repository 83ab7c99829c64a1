/* The heap must be contiguous, but address space that is reserved in advance counts against `ulimit
 * -v`. So the heap starts far from all other mappings, and is mapped as it grows. */
#include "arena.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "large.h"
#include "memlib.h"
#include "pages.h"
#include "pool.h"
#include "tools/mmrun/settings.h"

/* The heap is mapped ahead in steps. If the program uses nearly all its pages, each step is also
 * populated, since that is cheaper than page faults. The last step may never be used, so a step is
 * small compared with the heap. A large heap that is being populated grows by whole huge pages, so
 * that the system can use them. It does not ask for them, because on a virtual machine that gives
 * unused memory back to its host, new huge pages cost more than they save. */
enum {
    SMALL_STEP = 64 << 10,
    HUGE_PAGE = 2 << 20,
    LARGE_HEAP = 32 * HUGE_PAGE,
    SAMPLE = SMALL_STEP, /* the bytes at the end of each HUGE_PAGE that are never populated */
    SMALLEST_PAGE = 4 << 10,
};

Arena arena;
static size_t mapped;
static size_t largest;

/* The stack is at the top of the address space. The kernel places mappings from the top down, or
 * from one third of the way up. Executables are at the very bottom, or one or two thirds of the way
 * up. So the area at 7/16 of the stack's address is free, and is randomized as the stack is. */
void arena_start(uintptr_t address, size_t most)
{
    const uintptr_t on_stack = getauxval(AT_RANDOM);
    if (address == 0)
        address = on_stack / 16 * 7 / HUGE_PAGE * HUGE_PAGE;
    arena.start = (char *)address; // NOLINT(performance-no-int-to-ptr)
    largest = most;
}

static bool map_more(size_t length)
{
    char *const end = arena.start + mapped;
    if (!heap_prepare_growth(mapped + length))
        return false;
    pages_unmap_spares(length);
    /* Without MAP_FIXED, the kernel uses the address only if nothing is mapped there. */
    char *const got = mmap(end, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (got == end)
        mapped += length;
    else if (got != MAP_FAILED)
        munmap(got, length);
    return got == end;
}

/* Whether the program has touched more than 7/8 of the pages in the samples. The newest sample is
 * left out, because its blocks may not have been allocated or filled yet. */
static bool most_pages_are_used(void)
{
    static size_t sampled_to, pages, touched;
    const size_t count = SAMPLE / whole_pages(1);
    while (arena.size / HUGE_PAGE >= sampled_to / HUGE_PAGE + 2) {
        sampled_to += HUGE_PAGE;
        unsigned char is_resident[SAMPLE / SMALLEST_PAGE];
        if (mincore(arena.start + sampled_to - SAMPLE, SAMPLE, is_resident) == 0)
            for (size_t i = 0; i < count; i++)
                touched += is_resident[i] & 1;
        pages += count;
    }
    return touched * 8 > pages * 7;
}

/* Populates the last `length` bytes that were mapped, except for a sample. Failure is harmless. */
static void populate(size_t length)
{
    const size_t sample = mapped % HUGE_PAGE == 0 ? SAMPLE : 0;
    if (length > sample)
        madvise(arena.start + mapped - length, length - sample, MADV_POPULATE_WRITE);
}

static bool map_up_to(size_t size)
{
    if (size <= mapped)
        return true;
    const int before = errno;
    const bool should_populate = most_pages_are_used();
    const size_t step = should_populate && mapped >= LARGE_HEAP ? HUGE_PAGE : SMALL_STEP;
    const size_t least = whole_pages(size - mapped);
    const size_t length = roundup(mapped + least, step) - mapped;
    if (map_more(length)) {
        /* Growth by more than one step is for a large block, whose pages may never be used. */
        if (should_populate && length <= step)
            populate(length);
        errno = before;
        return true;
    }
    pages_unmap_spares(SIZE_MAX);
    return map_more(least);
}

void *mem_sbrk(int incr)
{
    const size_t old_size = arena.size;
    if (incr < 0 || (size_t)incr > largest - old_size ||
        (size_t)incr > settings.limit - large_bytes - old_size ||
        !map_up_to(old_size + (size_t)incr)) {
        errno = ENOMEM;
        return (void *)-1; // NOLINT(performance-no-int-to-ptr): sbrk's failure value
    }
    arena.size += (size_t)incr;
    return arena.start + old_size;
}

/* A block above all previously cleared blocks is probably untouched, so madvise is used to zero its
 * whole pages. If the pages were in use, this causes extra page faults, but only once for each
 * address. */
void *arena_clear(void *block, size_t size)
{
    static size_t cleared;
    const size_t from = arena_offset(block);
    const size_t first = whole_pages(from > cleared ? from : cleared);
    const size_t last = whole_pages(from + size + 1) - whole_pages(1);
    if (first >= last || madvise(arena.start + first, last - first, MADV_DONTNEED) != 0)
        return memset(block, 0, size);
    cleared = last;
    memset(arena.start + last, 0, from + size - last);
    return memset(block, 0, first - from);
}

void *mem_heap_lo(void)
{
    return arena.start;
}

void *mem_heap_hi(void)
{
    return (void *)((uintptr_t)arena.start + arena.size - 1); // NOLINT(performance-no-int-to-ptr)
}

size_t mem_heapsize(void)
{
    return arena.size;
}

size_t mem_pagesize(void)
{
    return whole_pages(1);
}

/* Some allocators call these from mm_init, when the heap already exists and is empty. */
void mem_init(void)
{
}

void mem_deinit(void)
{
}

void mem_reset_brk(void)
{
    arena.size = 0;
}
