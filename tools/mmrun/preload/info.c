/* Replaces glibc's functions that describe the heap. The originals would describe glibc's own heap,
 * which is unused. */
#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/param.h>

#include "linkage.h"
#include "lock.h"
#include "pages.h"
#include "pool.h"
#include "start.h"

/* As in glibc, large blocks are counted only in hblks and hblkhd. */
REPLACEMENT struct mallinfo2 mallinfo2(void)
{
    start_library();
    const LockResult lock_result = lock();
    const size_t used = heap_used_bytes();
    const struct mallinfo2 info = {.arena = arena.size,
                                   .uordblks = used,
                                   .fordblks = arena.size - used,
                                   .hblks = large_count,
                                   .hblkhd = large_bytes};
    unlock(lock_result);
    return info;
}

static int clamped(size_t count)
{
    return (int)MIN(count, INT_MAX);
}

REPLACEMENT struct mallinfo mallinfo(void)
{
    const struct mallinfo2 info = mallinfo2();
    return (struct mallinfo){.arena = clamped(info.arena),
                             .uordblks = clamped(info.uordblks),
                             .fordblks = clamped(info.fordblks),
                             .hblks = clamped(info.hblks),
                             .hblkhd = clamped(info.hblkhd)};
}

REPLACEMENT void malloc_stats(void)
{
    const struct mallinfo2 info = mallinfo2();
    fprintf(stderr, "system bytes     = %10zu\nin use bytes     = %10zu\n",
            info.arena + info.hblkhd, info.uordblks + info.hblkhd);
}

/* Prints the parts of glibc's XML that mallinfo2 has figures for. The count of free blocks is
 * always 0. */
REPLACEMENT int malloc_info(int options, FILE *stream)
{
    if (options != 0)
        return EINVAL;
    const struct mallinfo2 info = mallinfo2();
    fprintf(stream,
            "<malloc version=\"1\">\n"
            "<heap nr=\"0\">\n"
            "<total type=\"rest\" count=\"0\" size=\"%zu\"/>\n"
            "<system type=\"current\" size=\"%zu\"/>\n"
            "</heap>\n"
            "<total type=\"rest\" count=\"0\" size=\"%zu\"/>\n"
            "<total type=\"mmap\" count=\"%zu\" size=\"%zu\"/>\n"
            "<system type=\"current\" size=\"%zu\"/>\n"
            "</malloc>\n",
            info.fordblks, info.arena, info.fordblks, info.hblks, info.hblkhd, info.arena);
    return 0;
}

REPLACEMENT int malloc_trim(size_t pad)
{
    (void)pad;
    start_library();
    const LockResult lock_result = lock();
    const bool had_free_blocks = pool_trim();
    const bool had_spare_pages = pages_unmap_spares(SIZE_MAX);
    unlock(lock_result);
    return had_free_blocks || had_spare_pages;
}
