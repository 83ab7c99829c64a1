/*     from mm_malloc      to the program
 *     v                   v
 *     | padding | header  | the bytes asked for | padding |
 *     '----- prefix ------'                                   */
#include "padded.h"

#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "tools/mmrun/preload/allocator.h"

typedef struct {
    uint32_t size;
    uint32_t prefix;
} Header;

_Static_assert(sizeof(Header) == LAB_ALIGNMENT, "the shortest prefix must hold the header");

static size_t used_bytes;

static Header header_of(const void *ptr)
{
    return ((const Header *)ptr)[-1];
}

/* The size to request from mm.c, with room for the longest prefix. Size 0 gets one byte, so that
 * the block's address is inside the heap. */
static size_t padded_size(size_t size, size_t longest_prefix)
{
    return size > SIZE_MAX - longest_prefix ? SIZE_MAX : MAX(size, 1) + longest_prefix;
}

static size_t prefix_length(const char *raw, size_t alignment)
{
    return alignment - (uintptr_t)raw % alignment;
}

static void *set_up(char *raw, size_t prefix, size_t size)
{
    const Header header = {(uint32_t)size, (uint32_t)prefix};
    memcpy(raw + prefix - sizeof header, &header, sizeof header);
    used_bytes += prefix + size;
    return raw + prefix;
}

void *padded_aligned_alloc(size_t alignment, size_t size)
{
    char *const raw = allocator_malloc(padded_size(size, alignment));
    return raw != NULL ? set_up(raw, prefix_length(raw, alignment), size) : NULL;
}

void *padded_malloc(size_t size)
{
    return padded_aligned_alloc(ABI_ALIGNMENT, size);
}

void padded_free(void *ptr)
{
    const Header header = header_of(ptr);
    used_bytes -= header.prefix + header.size;
    allocator_free((char *)ptr - header.prefix);
}

/* mm_realloc keeps the data at its old offset, which may not be aligned in the new block. */
void *padded_realloc(void *ptr, size_t size)
{
    if (size == 0) {
        padded_free(ptr);
        return NULL;
    }
    const Header old = header_of(ptr);
    char *const raw = allocator_realloc((char *)ptr - old.prefix,
                                        padded_size(size, MAX(old.prefix, ABI_ALIGNMENT)));
    if (raw == NULL)
        return NULL;
    const size_t prefix = prefix_length(raw, ABI_ALIGNMENT);
    if (prefix != old.prefix)
        memmove(raw + prefix, raw + old.prefix, MIN(size, old.size));
    used_bytes -= old.prefix + old.size;
    return set_up(raw, prefix, size);
}

size_t padded_usable_size(const void *ptr)
{
    return header_of(ptr).size;
}

size_t padded_used_bytes(void)
{
    return used_bytes;
}
