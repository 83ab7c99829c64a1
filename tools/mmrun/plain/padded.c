/*     from mm_malloc      to the program
 *     v                   v
 *     | padding | header  | the bytes asked for | padding |
 *     '------ lead -------'                                   */
#include "padded.h"

#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "tools/mmrun/preload/allocator.h"

typedef struct {
    uint32_t size;
    uint32_t lead;
} Header;

_Static_assert(sizeof(Header) == LAB_ALIGNMENT, "a lead of one alignment must hold the header");

static size_t used_bytes;

static Header header_of(const void *ptr)
{
    return ((const Header *)ptr)[-1];
}

/* What to ask mm.c for: enough for the longest lead. Size 0 takes a byte, to lie inside the heap.
 */
static size_t padded_size(size_t size, size_t longest_lead)
{
    return size > SIZE_MAX - longest_lead ? SIZE_MAX : MAX(size, 1) + longest_lead;
}

static size_t lead_in(const char *raw, size_t alignment)
{
    return alignment - (uintptr_t)raw % alignment;
}

static void *set_up(char *raw, size_t lead, size_t size)
{
    const Header header = {(uint32_t)size, (uint32_t)lead};
    memcpy(raw + lead - sizeof header, &header, sizeof header);
    used_bytes += lead + size;
    return raw + lead;
}

void *padded_aligned_alloc(size_t alignment, size_t size)
{
    char *const raw = allocator_malloc(padded_size(size, alignment));
    return raw != NULL ? set_up(raw, lead_in(raw, alignment), size) : NULL;
}

void *padded_malloc(size_t size)
{
    return padded_aligned_alloc(ABI_ALIGNMENT, size);
}

void padded_free(void *ptr)
{
    const Header header = header_of(ptr);
    used_bytes -= header.lead + header.size;
    allocator_free((char *)ptr - header.lead);
}

/* mm_realloc keeps the bytes at their old lead, which may no longer be an aligned place. */
void *padded_realloc(void *ptr, size_t size)
{
    if (size == 0) {
        padded_free(ptr);
        return NULL;
    }
    const Header old = header_of(ptr);
    char *const raw =
        allocator_realloc((char *)ptr - old.lead, padded_size(size, MAX(old.lead, ABI_ALIGNMENT)));
    if (raw == NULL)
        return NULL;
    const size_t lead = lead_in(raw, ABI_ALIGNMENT);
    if (lead != old.lead)
        memmove(raw + lead, raw + old.lead, MIN(size, old.size));
    used_bytes -= old.lead + old.size;
    return set_up(raw, lead, size);
}

size_t padded_usable_size(const void *ptr)
{
    return header_of(ptr).size;
}

size_t padded_used_bytes(void)
{
    return used_bytes;
}
