/* A hash table of backtraces that only grows, so that looking one up needs no lock. */
#include "sites.h"

#include <stdatomic.h>
#include <stddef.h>
#include <string.h>
#include <unwind.h>

#include "lock.h"

enum { BUCKET_BITS = 14 };

typedef struct {
    uint32_t next; /* in its bucket, or 0 */
    Backtrace backtrace;
} Site;

static Site sites[MAX_SITES];
static uint32_t site_count;
static _Atomic uint32_t buckets[1 << BUCKET_BITS];

/* Two threads may add the same site at once. It is then listed twice, which does no harm. */
__attribute__((noinline)) static uint32_t add(_Atomic uint32_t *bucket, char *const *frames,
                                              size_t count)
{
    lock();
    const uint32_t site = site_count + 1 < MAX_SITES ? ++site_count : 0;
    if (site != 0) {
        memcpy(sites[site].backtrace.frames, frames, count * sizeof *frames);
        sites[site].next = *bucket;
        *bucket = site;
    }
    unlock();
    return site;
}

static inline uint32_t find_or_add(char *const *frames, size_t count)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = (hash + (uint32_t)(uintptr_t)frames[i]) * 2654435769U; /* 2^32 / golden ratio */
    _Atomic uint32_t *const bucket = &buckets[hash >> (32 - BUCKET_BITS)];
    for (uint32_t site = *bucket; site != 0; site = sites[site].next)
        if (memcmp(sites[site].backtrace.frames, frames, count * sizeof *frames) == 0)
            return site;
    return add(bucket, frames, count);
}

uint32_t site_of_caller(void *caller)
{
    char *const frame = caller;
    return find_or_add(&frame, 1);
}

typedef struct {
    Backtrace backtrace;
    size_t count; /* 0 while the walk is still in mmrun's own frames, below the first */
} Walk;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *state)
{
    Walk *const walk = state;
    char *const frame = (char *)_Unwind_GetIP(context); // NOLINT(performance-no-int-to-ptr)
    if (walk->count > 0 || frame == walk->backtrace.frames[0])
        walk->backtrace.frames[walk->count++] = frame;
    return walk->count < SITE_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

uint32_t site_of_stack(void *caller)
{
    Walk walk = {.backtrace = {{caller}}};
    _Unwind_Backtrace(visit_frame, &walk); /* backtrace(3) would call malloc */
    return find_or_add(walk.backtrace.frames, SITE_FRAMES);
}

const Backtrace *site_backtrace(uint32_t site)
{
    return &sites[site].backtrace;
}
