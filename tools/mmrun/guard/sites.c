/* A hash table of backtraces. Entries are never removed, so a lookup needs no lock.
 *
 * After a library is unloaded, another may be loaded at the same addresses. The loader allocates
 * whenever it loads a library, so each allocation by the loader increments `generation`. A site
 * from an earlier generation is reused only after its modules have been checked again. */
#include "sites.h"

#include <stdatomic.h>
#include <stddef.h>
#include <string.h>
#include <unwind.h>

#include "tools/mmrun/preload/lock.h"
#include "tools/mmrun/preload/pages.h"

enum { BUCKET_BITS = 14, CHUNK_SITES = 1024 };

typedef struct Site {
    struct Site *next;         /* in its bucket */
    _Atomic size_t generation; /* when its modules were last checked */
    uint32_t number;
    bool in_loader;
    Backtrace backtrace;
} Site;

static Site first_chunk[CHUNK_SITES];
static Site *chunks[MAX_SITES / CHUNK_SITES] = {first_chunk};
static uint32_t site_count = 1;
static Site *_Atomic buckets[1 << BUCKET_BITS];
static _Atomic size_t generation;

/* Returns site 0 if there is no room. */
static Site *new_site(void)
{
    if (site_count == MAX_SITES)
        return first_chunk;
    Site **const chunk = &chunks[site_count / CHUNK_SITES];
    if (*chunk == NULL && (*chunk = pages_for_table(NULL, 0, sizeof first_chunk)) == NULL)
        return first_chunk;
    Site *const site = &(*chunk)[site_count % CHUNK_SITES];
    site->number = site_count++;
    return site;
}

/* Two threads may add the same site at once. It is then listed twice, which does no harm. */
__attribute__((noinline)) static Site *add(Site *_Atomic *bucket, char *const *frames, size_t count)
{
    const LockResult lock_result = lock();
    Site *const site = new_site();
    if (site->number != 0) {
        Backtrace *const backtrace = &site->backtrace;
        site->generation = generation;
        for (size_t i = 0; i < count; i++) {
            backtrace->frames[i] = frames[i];
            backtrace->modules[i] = module_at(frames[i]);
        }
        site->in_loader = backtrace->modules[0] != NULL && backtrace->modules[0]->is_loader;
        site->next = *bucket;
        *bucket = site;
    }
    unlock(lock_result);
    return site;
}

__attribute__((noinline)) static bool has_same_modules(Site *site)
{
    const size_t now = generation;
    for (size_t i = 0; i < SITE_FRAMES; i++)
        if (module_at(site->backtrace.frames[i]) != site->backtrace.modules[i])
            return false;
    site->generation = now;
    return true;
}

static inline uint32_t find_or_add(char *const *frames, size_t count)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = (hash + (uint32_t)(uintptr_t)frames[i]) * 2654435769U; /* 2^32 / golden ratio */
    Site *_Atomic *const bucket = &buckets[hash >> (32 - BUCKET_BITS)];
    Site *site = *bucket;
    while (site != NULL && (memcmp(site->backtrace.frames, frames, count * sizeof *frames) != 0 ||
                            (site->generation != generation && !has_same_modules(site))))
        site = site->next;
    if (site == NULL)
        site = add(bucket, frames, count);
    if (site->in_loader)
        generation++;
    return site->number;
}

uint32_t site_of_caller(void *caller)
{
    char *const frame = caller;
    return find_or_add(&frame, 1);
}

typedef struct {
    Backtrace backtrace;
    size_t count; /* 0 until the walk has passed mmrun's own frames */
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
    Walk walk = {.backtrace = {.frames = {caller}}};
    _Unwind_Backtrace(visit_frame, &walk); /* backtrace(3) would call malloc */
    return find_or_add(walk.backtrace.frames, SITE_FRAMES);
}

const Backtrace *site_backtrace(uint32_t site)
{
    return &chunks[site / CHUNK_SITES][site % CHUNK_SITES].backtrace;
}

uint32_t sites_in_use(void)
{
    return site_count;
}
