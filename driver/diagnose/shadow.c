/* There is one byte of state for each byte of the heap. The origin of a small write is stored in a
 * table, with each word that it covers. Payloads and large writes would fill that table, so their
 * origins go in a log. */
#include "shadow.h"

#include <stdlib.h>
#include <string.h>

#include "driver/os/util.h"

enum { WORD = 4, PAGE = 1024, SMALL_WRITE = 64, LOGGED = 0x80 /* added to a writer_t */ };

enum { MAX_GLOBALS = 509 };

typedef struct {
    size_t offset, size;
    origin_t origin;
} range_t;

static struct {
    uint8_t *state;
    origin_t **pages; /* a record for each word, in pages allocated on demand */
    size_t page_count;
    range_t *log;
    size_t logged, capacity;
} shadow;

/* Grows the tables to cover the offsets below `end`. */
static void cover(size_t end)
{
    const size_t old = shadow.page_count;
    if (end <= old * PAGE)
        return;
    const size_t count = end / PAGE + old / 2 + 1;
    shadow.state = must_have(realloc(shadow.state, count * PAGE));
    shadow.pages = must_have(realloc(shadow.pages, count * sizeof(origin_t *)));
    memset(shadow.state + old * PAGE, BY_NOTHING, (count - old) * PAGE);
    for (; shadow.page_count < count; shadow.page_count++)
        shadow.pages[shadow.page_count] = NULL;
}

static origin_t *word_at(size_t offset)
{
    origin_t **const page = &shadow.pages[offset / PAGE];
    if (*page == NULL)
        *page = must_calloc(PAGE / WORD, sizeof **page);
    return *page + offset % PAGE / WORD;
}

void shadow_reset(void)
{
    cover(1);
    memset(shadow.state, BY_NOTHING, shadow.page_count * PAGE);
    shadow.logged = 0;
}

void shadow_write(size_t offset, size_t size, const origin_t *origin)
{
    cover(offset + size);
    if (origin->writer == BY_ALLOCATOR && size <= SMALL_WRITE) {
        memset(shadow.state + offset, BY_ALLOCATOR, size);
        for (size_t at = offset - offset % WORD; at < offset + size; at += WORD)
            *word_at(at) = *origin;
        return;
    }
    if (shadow.logged == shadow.capacity) {
        shadow.capacity = 2 * shadow.capacity + PAGE;
        shadow.log = must_have(realloc(shadow.log, shadow.capacity * sizeof *shadow.log));
    }
    shadow.log[shadow.logged++] = (range_t){offset, size, *origin};
    memset(shadow.state + offset, (int)origin->writer + LOGGED, size);
}

void shadow_release(size_t offset, size_t size)
{
    memset(shadow.state + offset, BY_FREED_PAYLOAD + LOGGED, size);
}

writer_t shadow_writer(size_t offset)
{
    cover(offset + 1);
    return (writer_t)(shadow.state[offset] % LOGGED);
}

size_t shadow_find_live(size_t offset, size_t size)
{
    cover(offset + size);
    const uint8_t *const live = memchr(shadow.state + offset, BY_USER + LOGGED, size);
    return live != NULL ? (size_t)(live - shadow.state) : offset + size;
}

origin_t shadow_origin(size_t offset)
{
    if (shadow_writer(offset) == BY_NOTHING)
        return (origin_t){.writer = BY_NOTHING};
    if (shadow.state[offset] == BY_ALLOCATOR)
        return *word_at(offset);
    const range_t *range = &shadow.log[shadow.logged - 1];
    while (offset - range->offset >= range->size)
        range--;
    origin_t origin = range->origin;
    origin.writer = shadow_writer(offset);
    origin.byte = (uint32_t)(offset - range->offset);
    return origin;
}

origin_t *shadow_global(uintptr_t address)
{
    static uintptr_t addresses[MAX_GLOBALS];
    static origin_t origins[MAX_GLOBALS + 1];
    for (size_t tried = 0; tried < MAX_GLOBALS; tried++) {
        const size_t slot = (address + tried) % MAX_GLOBALS;
        if (addresses[slot] == 0)
            addresses[slot] = address;
        if (addresses[slot] == address)
            return &origins[slot];
    }
    return memset(&origins[MAX_GLOBALS], 0, sizeof *origins);
}
