/*     | padding | header | the block's bytes | the rest of the last page, or slack |
 *     '---- prefix ------'                                                           */
#include "large.h"

#include <errno.h>
#include <stdint.h>
#include <sys/param.h>

#include "arena.h"
#include "pages.h"
#include "tools/mmrun/settings.h"

enum {
    MIN_PREFIX = 64,   /* a cache line */
    SLACK_DIVISOR = 8, /* a block that grows in small steps gets 1/8 extra, to save system calls */
};

typedef struct {
    size_t length; /* the total length of the block's pages */
    size_t prefix;
    uintptr_t magic; /* the complement of the header's address */
} Header;

size_t large_threshold = LARGE_SIZE;
size_t large_count;
size_t large_bytes;

static Header *header_of(void *ptr)
{
    return (Header *)ptr - 1;
}

static void *set_up(char *start, size_t length, size_t prefix)
{
    Header *const header = header_of(start + prefix);
    *header = (Header){length, prefix, ~(uintptr_t)header};
    return start + prefix;
}

/* The length, in whole pages, that holds `prefix` plus `size` bytes, or 0 if that exceeds
 * `room`. */
static size_t length_for(size_t prefix, size_t size, size_t room)
{
    if (prefix > room || size > room - prefix || whole_pages(prefix + size) > room)
        return 0;
    return whole_pages(prefix + size);
}

static size_t room_left(void)
{
    return settings.limit - arena.size - large_bytes;
}

void *large_allocate(size_t size, size_t alignment, bool zeroed)
{
    alignment = MAX(alignment, MIN_PREFIX);
    const size_t length = length_for(alignment, MAX(size, 1), room_left());
    char *const start = length != 0 ? pages_allocate(length, zeroed) : NULL;
    if (start == NULL)
        return NULL;
    large_count++;
    large_bytes += length;
    return set_up(start, length, alignment - (uintptr_t)start % alignment);
}

/* Resizes a block's pages to `length` bytes. Returns NULL on failure, or if `length` is 0. */
static void *set_length(void *ptr, size_t length)
{
    const Header old = *header_of(ptr);
    char *const start =
        length != 0 ? pages_resize((char *)ptr - old.prefix, old.length, length) : NULL;
    if (start == NULL)
        return NULL;
    large_bytes += length - old.length;
    return set_up(start, length, old.prefix);
}

void *large_resize(void *ptr, size_t size)
{
    const Header old = *header_of(ptr);
    const size_t room = room_left() + old.length;
    const size_t slack = old.length / SLACK_DIVISOR;
    const size_t length = length_for(old.prefix, size, room);
    if (length <= old.length && length >= old.length - slack)
        return ptr;
    const bool is_small_growth = length > old.length && length < old.length + slack;
    void *const with_slack =
        is_small_growth ? set_length(ptr, length_for(old.length, slack, room)) : NULL;
    return with_slack != NULL ? with_slack : set_length(ptr, length);
}

void large_free(void *ptr)
{
    const int before = errno;
    Header *const header = header_of(ptr);
    header->magic = 0;
    if (header->length <= ALWAYS_LARGE)
        large_threshold = MAX(large_threshold, header->length);
    large_count--;
    large_bytes -= header->length;
    pages_free((char *)ptr - header->prefix, header->length);
    errno = before;
}

size_t large_size(const void *ptr)
{
    const Header *const header = (const Header *)ptr - 1;
    return header->length - header->prefix;
}

bool is_large_block(const void *ptr)
{
    const Header *const header = (const Header *)ptr - 1;
    return (uintptr_t)ptr % MIN_PREFIX == 0 && header->magic == ~(uintptr_t)header;
}
