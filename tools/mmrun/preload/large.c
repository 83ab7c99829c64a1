/*     | padding | header | the block's bytes | the rest of the last page, or slack |
 *     '----- lead -------'                                                           */
#include "large.h"

#include <errno.h>
#include <stdint.h>
#include <sys/param.h>

#include "arena.h"
#include "pages.h"
#include "tools/mmrun/settings.h"

enum {
    LEAST_LEAD = 64,   /* a cache line */
    SLACK_DIVISOR = 8, /* of a block that grows in small steps: room to go on without the kernel */
};

typedef struct {
    size_t length; /* of its pages */
    size_t lead;
    uintptr_t seal; /* the complement of the header's address */
} Header;

size_t large_threshold = LARGE_SIZE;
size_t large_count;
size_t large_bytes;

static Header *header_of(void *ptr)
{
    return (Header *)ptr - 1;
}

static void *set_up(char *start, size_t length, size_t lead)
{
    Header *const header = header_of(start + lead);
    *header = (Header){length, lead, ~(uintptr_t)header};
    return start + lead;
}

/* The length of pages for `size` bytes after `lead`, or 0 if that is more than `room`. */
static size_t length_for(size_t lead, size_t size, size_t room)
{
    if (lead > room || size > room - lead || whole_pages(lead + size) > room)
        return 0;
    return whole_pages(lead + size);
}

static size_t room_left(void)
{
    return settings.limit - arena.size - large_bytes;
}

void *large_allocate(size_t size, size_t alignment, bool zeroed)
{
    alignment = MAX(alignment, LEAST_LEAD);
    const size_t length = length_for(alignment, MAX(size, 1), room_left());
    char *const start = length != 0 ? pages_take(length, zeroed) : NULL;
    if (start == NULL)
        return NULL;
    large_count++;
    large_bytes += length;
    return set_up(start, length, alignment - (uintptr_t)start % alignment);
}

/* Gives a block new pages, or returns NULL. So it does for a length of 0. */
static void *set_length(void *ptr, size_t length)
{
    const Header old = *header_of(ptr);
    char *const start =
        length != 0 ? pages_resize((char *)ptr - old.lead, old.length, length) : NULL;
    if (start == NULL)
        return NULL;
    large_bytes += length - old.length;
    return set_up(start, length, old.lead);
}

void *large_resize(void *ptr, size_t size)
{
    const Header old = *header_of(ptr);
    const size_t room = room_left() + old.length;
    const size_t slack = old.length / SLACK_DIVISOR;
    const size_t length = length_for(old.lead, size, room);
    if (length <= old.length && length >= old.length - slack)
        return ptr;
    const bool creeping = length > old.length && length < old.length + slack;
    void *const roomy = creeping ? set_length(ptr, length_for(old.length, slack, room)) : NULL;
    return roomy != NULL ? roomy : set_length(ptr, length);
}

void large_free(void *ptr)
{
    const int before = errno;
    Header *const header = header_of(ptr);
    header->seal = 0;
    if (header->length <= ALWAYS_LARGE)
        large_threshold = MAX(large_threshold, header->length);
    large_count--;
    large_bytes -= header->length;
    pages_give_back((char *)ptr - header->lead, header->length);
    errno = before;
}

size_t large_size(const void *ptr)
{
    const Header *const header = (const Header *)ptr - 1;
    return header->length - header->lead;
}

bool is_large_block(const void *ptr)
{
    const Header *const header = (const Header *)ptr - 1;
    return (uintptr_t)ptr % LEAST_LEAD == 0 && header->seal == ~(uintptr_t)header;
}
