/* The layer between a program and mm.c. heap.h shows what it adds to each block.
 *
 *     libc.c, cxx.c    what the program calls
 *     guard.c          checks each call, and serves it from mm_malloc, mm_realloc and mm_free
 *     process.c        the checks at exit, and --leaks (leaks.c) */
#include "guard.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "lock.h"
#include "mm.h"
#include "record.h"
#include "report.h"
#include "settings.h"

/* What mm.c aligns to, and the most that it is asked for: mem_sbrk takes an int. */
enum { MM_ALIGNMENT = 8, LARGEST_REQUEST = INT_MAX - (1 << 16) };

/* Whether mm.c is at work, under the lock. A printf or the like in it comes back here for memory,
 * and must do without: stdio then writes unbuffered. */
static bool in_allocator;

/* A failed assert in mm.c ends here. libc's would need memory for its message. */
__attribute__((visibility("hidden"))) _Noreturn void
__assert_fail(const char *assertion, const char *file, unsigned line, const char *function);

void __assert_fail(const char *assertion, const char *file, unsigned line, const char *function)
{
    report_failure("%s:%u: %s: assertion '%s' failed", file, line, function, assertion);
}

void guard_start(void)
{
    if (heap.start != NULL)
        return;
    settings_import();
    in_allocator = true;
    heap_start(settings.limit);
    in_allocator = false;
    record_start();
    lock_start();
}

/* An over-aligned block owns the table entry before its own too, to keep its long lead in. */
static inline size_t shortest_lead(size_t alignment)
{
    return alignment > ABI_ALIGNMENT ? BYTES_PER_ENTRY : MARKER_SIZE;
}

static inline size_t longest_lead(size_t alignment)
{
    return shortest_lead(alignment) + alignment - MM_ALIGNMENT;
}

static inline size_t lead_of(const Block *block)
{
    return block->lead != 0 ? block->lead : block[-1].size;
}

static inline bool is_too_large(size_t longest, size_t size)
{
    return longest > LARGEST_REQUEST || size > LARGEST_REQUEST - longest;
}

/* What to ask mm.c for. Size 0 takes a byte, so that blocks stay a table entry apart. */
static inline size_t with_markers(size_t longest, size_t size)
{
    return longest + MAX(size, 1) + MARKER_SIZE;
}

/* Where the program's bytes go in what mm.c returned. */
static inline char *aligned_in(char *raw, size_t alignment)
{
    if (heap_offset(raw) >= heap.limit || (uintptr_t)raw % MM_ALIGNMENT != 0)
        report_failure("mm.c returned %p, which is misaligned or outside the heap", (void *)raw);
    char *const earliest = raw + shortest_lead(alignment);
    return earliest + (-(uintptr_t)earliest & (alignment - 1));
}

/* Writes a block's markers and its table entry. */
static inline Block *mark(const char *raw, char *bytes, size_t size, uint32_t site)
{
    const size_t offset = heap_offset(bytes);
    const size_t lead = (size_t)(bytes - raw);
    Block *const block = &heap.blocks[offset / BYTES_PER_ENTRY];
    memcpy(bytes - MARKER_SIZE, MARKER, MARKER_SIZE);
    memcpy(bytes + size, MARKER, MARKER_SIZE);
    if (lead >= BYTES_PER_ENTRY)
        block[-1] = (Block){.size = (uint32_t)lead};
    atomic_signal_fence(memory_order_release); /* a signal handler may exit, which checks it */
    *block = (Block){.size = (uint32_t)size,
                     .site = site % MAX_SITES,
                     .state = LIVE,
                     .offset = offset % BYTES_PER_ENTRY,
                     .lead = (lead < BYTES_PER_ENTRY ? lead : 0) % BYTES_PER_ENTRY};
    return block;
}

static inline Block *checked_block(const void *ptr, Call call)
{
    Block *const block = heap_find(ptr, LIVE);
    if (block == NULL)
        misuse_pointer(ptr, call);
    if (!is_intact(ptr, block->size))
        misuse_marker(block, call);
    return block;
}

static inline uint32_t site_of(void *caller)
{
    return settings.leaks ? site_of_stack(caller) : site_of_caller(caller);
}

static inline char *call_malloc(size_t size)
{
    if (in_allocator)
        return NULL;
    in_allocator = true;
    char *const raw = mm_malloc(size);
    in_allocator = false;
    return raw;
}

static void *out_of_memory(void)
{
    errno = ENOMEM;
    return NULL;
}

void *guard_allocate(size_t size, size_t alignment, void *caller)
{
    if (heap.start == NULL)
        guard_start(); /* other libraries' constructors run before ours */
    alignment = MAX(alignment, ABI_ALIGNMENT);
    if (is_too_large(longest_lead(alignment), size))
        return out_of_memory();

    const uint32_t site = site_of(caller);
    lock();
    char *const raw = call_malloc(with_markers(longest_lead(alignment), size));
    char *const bytes = raw != NULL ? aligned_in(raw, alignment) : out_of_memory();
    if (raw != NULL) {
        const Block *const block = mark(raw, bytes, size, site);
        if (recording)
            record_allocate(block);
    }
    unlock();
    return bytes;
}

/* mm_realloc keeps the bytes at their old lead, which may no longer be an aligned place. */
static void *resize(Block *block, size_t size, uint32_t site)
{
    const size_t lead = lead_of(block);
    const size_t longest = MAX(lead, longest_lead(ABI_ALIGNMENT));
    const size_t kept = MIN(size, block->size);
    if (is_too_large(longest, size))
        return out_of_memory();

    block->state = FREED;
    in_allocator = true;
    char *const raw = mm_realloc(block_bytes(block) - lead, with_markers(longest, size));
    in_allocator = false;
    if (raw == NULL) {
        block->state = LIVE;
        return out_of_memory();
    }
    char *const bytes = aligned_in(raw, ABI_ALIGNMENT);
    if (bytes != raw + lead)
        memmove(bytes, raw + lead, kept);
    const Block *const resized = mark(raw, bytes, size, site);
    if (recording)
        record_reallocate(block, resized);
    return bytes;
}

void *guard_reallocate(void *ptr, size_t size, Call call)
{
    if (ptr == NULL)
        return guard_allocate(size, 0, call.caller);
    if (size == 0) {
        guard_free(ptr, call);
        return NULL;
    }
    const uint32_t site = site_of(call.caller);
    lock();
    void *const bytes = resize(checked_block(ptr, call), size, site);
    unlock();
    return bytes;
}

/* Frees `ptr`, whose size must be `*size` if that is given. */
static inline void release(char *ptr, const size_t *size, Call call)
{
    if (ptr == NULL)
        return;
    lock();
    Block *const block = checked_block(ptr, call);
    if (size != NULL && *size != block->size)
        misuse_size(block, *size, call);
    if (recording)
        record_free(block);
    block->state = FREED;
    in_allocator = true;
    mm_free(ptr - lead_of(block));
    in_allocator = false;
    unlock();
}

void guard_free(void *ptr, Call call)
{
    release(ptr, NULL, call);
}

void guard_free_sized(void *ptr, size_t size, Call call)
{
    release(ptr, &size, call);
}

size_t guard_size(const void *ptr, Call call)
{
    lock();
    const size_t size = ptr != NULL ? checked_block(ptr, call)->size : 0;
    unlock();
    return size;
}

void guard_check_all(void)
{
    lock();
    for (const Block *block = NULL; (block = heap_next_live(block)) != NULL;)
        checked_block(block_bytes(block), (Call){"exit", NULL});
    unlock();
}
