/* The first access to a newly mapped page causes a page fault, which usually costs more than the
 * program's use of the page. So some freed pages are kept as spares for the next large block.
 * Spares do not raise the program's peak memory: before new pages are mapped, the same number of
 * spare pages are unmapped. */
#include "pages.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { MAX_SPARES = 32, MAX_SPARE_BYTES = 16 << 20 };

typedef struct {
    char *start;
    size_t length;
} Spare;

static Spare spares[MAX_SPARES]; /* oldest first */
static size_t spare_count;
static size_t spare_bytes;

size_t whole_pages(size_t size)
{
    const size_t mask = (size_t)getpagesize() - 1;
    return (size + mask) & ~mask;
}

/* munmap fails if it would split a mapping when the process already has the maximum number of
 * mappings. */
static void unmap(char *start, size_t length)
{
    if (munmap(start, length) != 0)
        madvise(start, length, MADV_DONTNEED);
}

/* Removes the first `length` bytes from a spare, and returns them. */
static char *cut(Spare *spare, size_t length)
{
    char *const start = spare->start;
    spare->start += length;
    spare->length -= length;
    spare_bytes -= length;
    if (spare->length == 0)
        memmove(spare, spare + 1, (size_t)(spares + --spare_count - spare) * sizeof *spare);
    return start;
}

bool pages_unmap_spares(size_t length)
{
    const bool had_any = spare_count > 0;
    while (length > 0 && spare_count > 0) {
        const size_t part = MIN(length, spares->length);
        unmap(cut(spares, part), part);
        length -= part;
    }
    return had_any;
}

/* Maps `length` bytes. If `old` is not NULL, it extends that mapping, and may move it. */
static char *map(char *old, size_t old_length, size_t length)
{
    pages_unmap_spares(length - old_length);
    char *start = NULL;
    do
        start = old != NULL ? mremap(old, old_length, length, MREMAP_MAYMOVE)
                            : mmap(NULL, length, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    while (start == MAP_FAILED && pages_unmap_spares(SIZE_MAX));
    return start != MAP_FAILED ? start : NULL;
}

/* The shortest spare of at least `length` bytes, or else the longest spare. At least one spare must
 * exist. */
static Spare *best_spare(size_t length)
{
    Spare *best = spares;
    for (Spare *spare = spares + 1; spare < spares + spare_count; spare++)
        if (best->length < length ? spare->length > best->length
                                  : spare->length >= length && spare->length <= best->length)
            best = spare;
    return best;
}

/* Writes only to pages that are not already zero. Reading an untouched page does not make it
 * resident, but writing does. */
static void clear(char *start, size_t length)
{
    const size_t page_size = (size_t)getpagesize();
    for (char *page = start; page < start + length; page += page_size)
        if (page[0] != 0 || memcmp(page, page + 1, page_size - 1) != 0)
            memset(page, 0, page_size);
}

char *pages_allocate(size_t length, bool zeroed)
{
    if (spare_count == 0)
        return map(NULL, 0, length);
    Spare *const spare = best_spare(length);
    const size_t reused = MIN(length, spare->length);
    char *const old = cut(spare, reused);
    char *const start = reused < length ? map(old, reused, length) : old;
    if (start == NULL) { /* mremap cannot move pages that came from several mappings */
        unmap(old, reused);
        return map(NULL, 0, length);
    }
    if (zeroed)
        clear(start, reused);
    return start;
}

static Spare *spare_at(const char *start)
{
    for (Spare *spare = spares; spare < spares + spare_count; spare++)
        if (spare->start == start)
            return spare;
    return NULL;
}

void pages_free(char *start, size_t length)
{
    if (length > MAX_SPARE_BYTES) {
        unmap(start, length);
        return;
    }
    for (size_t i = spare_count; i-- > 0;) { /* coalesce */
        const Spare other = spares[i];
        if (other.start == start + length || other.start + other.length == start) {
            cut(&spares[i], other.length);
            start = MIN(start, other.start);
            length += other.length;
        }
    }
    if (spare_count == MAX_SPARES)
        pages_unmap_spares(spares->length);
    spares[spare_count++] = (Spare){start, length};
    spare_bytes += length;
    pages_unmap_spares(spare_bytes - MIN(spare_bytes, MAX_SPARE_BYTES));
}

char *pages_resize(char *start, size_t length, size_t new_length)
{
    if (new_length < length) {
        pages_free(start + new_length, length - new_length);
        return start;
    }
    Spare *const after = spare_at(start + length);
    if (after != NULL && after->length >= new_length - length) {
        cut(after, new_length - length);
        return start;
    }
    return map(start, length, new_length);
}

void *pages_for_table(void *old, size_t old_size, size_t size)
{
    return map(old, whole_pages(old_size), whole_pages(size));
}
