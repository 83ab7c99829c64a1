/* --plain: the program's calls go straight to mm.c.
 *
 * A native mm.c aligns to the ABI's 16 bytes and knows its blocks' sizes. The front end is
 * compiled as part of this file and mm.c is inlined at link time, so that malloc is two tests and
 * then mm.c's own fast path. Any other mm.c is reached through padded.c. */
#ifdef MMRUN_NATIVE
#include "mm.h"
#define IS_NATIVE true
#else
#define IS_NATIVE false
#include "padded.h"
#define mm_malloc padded_malloc
#define mm_aligned_alloc padded_aligned_alloc
#define mm_realloc padded_realloc
#define mm_free padded_free
#define mm_usable_size padded_usable_size
#define mm_used_bytes padded_used_bytes
#endif

#define CALLER NULL /* nothing asks, and keeping it would cost operator new a register */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tools/mmrun/preload/allocator.h"
#include "tools/mmrun/preload/lock.h"
#include "tools/mmrun/preload/pool.h"
#include "tools/mmrun/preload/report.h"
#include "tools/mmrun/preload/rivals.h"
#include "tools/mmrun/preload/serve.h"
#include "tools/mmrun/preload/start.h"

#define USUALLY(condition) __builtin_expect(condition, true)

/* Points at a byte that is true while mm.c has started and needs no lock. One test then does for
 * both, at no more cost than reading libc's own variable. */
static const char *is_alone = "";

void serve_start(void)
{
    is_alone = &__libc_single_threaded;
}

/* ---- The heap, for pool.c ---- */

void *heap_allocate(size_t size, size_t alignment)
{
    return alignment > ABI_ALIGNMENT ? mm_aligned_alloc(alignment, size) : mm_malloc(size);
}

void *heap_resize(void *ptr, size_t size)
{
    return mm_realloc(ptr, size);
}

void heap_free(void *ptr)
{
    mm_free(ptr);
}

size_t heap_used_bytes(void)
{
    return mm_used_bytes();
}

static bool may_grow = true;

bool heap_will_grow(size_t size)
{
    (void)size;
    return may_grow;
}

/* Another mm.c may not expect mem_sbrk to fail. */
void *heap_allocate_without_growth(size_t size, size_t alignment)
{
    const int before = errno;
    may_grow = false;
    void *const ptr = IS_NATIVE ? heap_allocate(size, alignment) : NULL;
    may_grow = true;
    errno = before;
    return ptr;
}

/* ---- Slow paths: the first call, threads, and large blocks ---- */

static COLD void *allocate_slowly(size_t size, size_t alignment, bool zeroed)
{
    if (!library_started)
        start_library();
    const Hold hold = lock();
    void *const ptr = pool_allocate(size, alignment, zeroed);
    unlock(hold);
    return ptr;
}

/* Unmapping what a stray pointer leads to would hide the cause of the crash to come. */
static void expect_block(const void *ptr, const char *call)
{
    if (arena_has(ptr) || is_large_block(ptr))
        return;
    exit_if_foreign_pointer(ptr, call);
    report("%s was called with a pointer that is not an allocated block: %p", call, ptr);
    abort();
}

static size_t usable_size(const void *ptr, const char *call)
{
    expect_block(ptr, call);
    return arena_has(ptr) ? mm_usable_size(ptr) : large_size(ptr);
}

static COLD void free_slowly(void *ptr)
{
    const Hold hold = lock();
    expect_block(ptr, "free");
    pool_free(ptr);
    unlock(hold);
}

static COLD void *resize_slowly(void *ptr, size_t size)
{
    if (size == 0) {
        free_slowly(ptr);
        return NULL;
    }
    const Hold hold = lock();
    void *const resized = pool_resize(ptr, usable_size(ptr, "realloc"), size);
    unlock(hold);
    return resized;
}

static COLD size_t measure_slowly(const void *ptr)
{
    const Hold hold = lock();
    const size_t size = usable_size(ptr, "malloc_usable_size");
    unlock(hold);
    return size;
}

/* ---- Fast paths ---- */

/* Whether mm.c may be handed this pointer at once. */
static inline bool is_at_hand(const void *ptr)
{
    if (!USUALLY(*is_alone && arena_has(ptr)))
        return false;
    if (ptr == NULL)
        __builtin_unreachable(); /* spares mm.c its own test */
    return true;
}

void *serve_allocate(size_t size, size_t alignment, void *caller)
{
    (void)caller;
    if (USUALLY(*is_alone && size < LARGE_SIZE && alignment <= ABI_ALIGNMENT))
        return mm_malloc(size);
    return allocate_slowly(size, alignment, false);
}

void *serve_zeroed(size_t size, void *caller)
{
    (void)caller;
    if (!USUALLY(*is_alone && size < CLEAR_BY_HAND))
        return allocate_slowly(size, 0, true);
    void *const ptr = mm_malloc(size);
    __asm__("" : "+r"(size)); /* gcc would clear a bounded size with a slow string instruction */
    return ptr != NULL ? memset(ptr, 0, size) : NULL;
}

void *serve_reallocate(void *ptr, size_t size, Call call)
{
    if (ptr == NULL)
        return serve_allocate(size, 0, call.caller);
    return is_at_hand(ptr) && size < LARGE_SIZE ? mm_realloc(ptr, size) : resize_slowly(ptr, size);
}

void serve_free(void *ptr, Call call)
{
    (void)call;
    if (is_at_hand(ptr))
        mm_free(ptr);
    else if (ptr != NULL)
        free_slowly(ptr);
}

void serve_free_sized(void *ptr, size_t size, Call call)
{
    (void)size;
    serve_free(ptr, call);
}

size_t serve_size(const void *ptr, Call call)
{
    (void)call;
    if (is_at_hand(ptr))
        return mm_usable_size(ptr);
    return ptr != NULL ? measure_slowly(ptr) : 0;
}

// NOLINTBEGIN(bugprone-suspicious-include): so that the functions above are inlined
#include "tools/mmrun/preload/cxx.c"
#include "tools/mmrun/preload/libc.c"
// NOLINTEND(bugprone-suspicious-include)
