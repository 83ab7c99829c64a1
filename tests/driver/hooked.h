/* The allocator for suites that replay traces: a bump allocator with no headers. A test can set a
 * hook to change any result. It resizes in place whenever the block has room. */
#ifndef TESTS_HOOKED_H
#define TESTS_HOOKED_H

#include <string.h>

#include "driver/allocator/compat/mdriver_exports.h"
#include "driver/replay/replay.h"
#include "expect.h"
#include "memlib.h"

/* A free has size 0 and no payload. */
static char *(*hook)(size_t size, char *payload);
static bool (*checker)(void);
static unsigned inits, calls; /* `calls` restarts at each mm_init */
static size_t room[1 << 14];  /* by offset / 16 */

static plan_t plan = {.folder = ".", .alignment = 8, .last_pass = PASS_SECOND, .timeout = 100};

static inline char *heap_at(ptrdiff_t offset)
{
    return (char *)mem_heap_lo() + offset;
}

static inline size_t *room_of(const char *payload)
{
    return &room[(payload - heap_at(0)) / 16];
}

static inline void *answer(size_t size, char *payload)
{
    calls++;
    return hook != NULL ? hook(size, payload) : payload;
}

static inline char *extend(size_t size)
{
    char *const payload = mem_sbrk((int)((size + 15) / 16 * 16));
    if ((intptr_t)payload == -1)
        return NULL;
    *room_of(payload) = size;
    return payload;
}

static inline bool hooked_init(void)
{
    inits++;
    calls = 0;
    return true;
}

static inline void *hooked_malloc(size_t size)
{
    return answer(size, extend(size));
}

static inline void hooked_free(void *payload)
{
    (void)payload;
    answer(0, NULL);
}

static inline void *hooked_realloc(void *payload, size_t size)
{
    if (payload != NULL && size <= *room_of(payload))
        return answer(size, payload);
    char *const moved = extend(size);
    if (moved != NULL && payload != NULL)
        memcpy(moved, payload, *room_of(payload));
    return answer(size, moved);
}

static inline bool hooked_check(void)
{
    return checker();
}

const struct mdriver_exports mdriver_exports = {hooked_init, hooked_malloc, hooked_free,
                                                hooked_realloc, .check = hooked_check};

#endif
