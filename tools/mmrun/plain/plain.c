/* --plain: the program's calls go straight to mm.c.
 *
 * A native mm.c aligns to the ABI's 16 bytes and can report the size of a block. libc.c and cxx.c
 * are compiled as part of this file and mm.c is inlined at link time, so malloc is two tests
 * followed by mm.c's own fast path. Any other mm.c is called through padded.c. */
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

#define CALLER NULL /* unused in this mode; saving it would cost operator new a register */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tools/mmrun/preload/allocator.h"
#include "tools/mmrun/preload/lock.h"
#include "tools/mmrun/preload/other_allocators.h"
#include "tools/mmrun/preload/pool.h"
#include "tools/mmrun/preload/report.h"
#include "tools/mmrun/preload/serve.h"
#include "tools/mmrun/preload/start.h"

#define LIKELY(condition) __builtin_expect(condition, true)

/* Points at a byte that is true when mm.c is initialized and the program has only one thread. One
 * test then checks both conditions, and costs no more than reading libc's own variable. */
static const char *fast_path_enabled = "";

void serve_start(void)
{
    fast_path_enabled = &__libc_single_threaded;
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

bool heap_prepare_growth(size_t size)
{
    (void)size;
    return may_grow;
}

/* Only a native mm.c is tried, because another may not handle a failure of mem_sbrk. */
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

static COLD void *allocate_slow_path(size_t size, size_t alignment, bool zeroed)
{
    if (!library_started)
        start_library();
    const LockResult lock_result = lock();
    void *const ptr = pool_allocate(size, alignment, zeroed);
    unlock(lock_result);
    return ptr;
}

/* Aborts on an invalid pointer. Treating it as a large block would unmap unrelated memory, and
 * cause a later crash that is hard to explain. */
static void abort_if_invalid(const void *ptr, const char *call)
{
    if (arena_has(ptr) || is_large_block(ptr))
        return;
    exit_if_foreign_pointer(ptr, call);
    report("%s was called with a pointer that is not an allocated block: %p", call, ptr);
    abort();
}

static size_t usable_size(const void *ptr, const char *call)
{
    abort_if_invalid(ptr, call);
    return arena_has(ptr) ? mm_usable_size(ptr) : large_size(ptr);
}

static COLD void free_slow_path(void *ptr)
{
    const LockResult lock_result = lock();
    abort_if_invalid(ptr, "free");
    pool_free(ptr);
    unlock(lock_result);
}

static COLD void *resize_slow_path(void *ptr, size_t size)
{
    if (size == 0) {
        free_slow_path(ptr);
        return NULL;
    }
    const LockResult lock_result = lock();
    void *const resized = pool_resize(ptr, usable_size(ptr, "realloc"), size);
    unlock(lock_result);
    return resized;
}

static COLD size_t usable_size_slow_path(const void *ptr)
{
    const LockResult lock_result = lock();
    const size_t size = usable_size(ptr, "malloc_usable_size");
    unlock(lock_result);
    return size;
}

/* ---- Fast paths ---- */

/* Whether this pointer can be passed to mm.c directly, without the lock. */
static inline bool can_use_fast_path(const void *ptr)
{
    if (!LIKELY(*fast_path_enabled && arena_has(ptr)))
        return false;
    if (ptr == NULL)
        __builtin_unreachable(); /* lets the compiler remove mm.c's test for NULL */
    return true;
}

void *serve_allocate(size_t size, size_t alignment, void *caller)
{
    (void)caller;
    if (LIKELY(*fast_path_enabled && size < LARGE_SIZE && alignment <= ABI_ALIGNMENT))
        return mm_malloc(size);
    return allocate_slow_path(size, alignment, false);
}

void *serve_zeroed(size_t size, void *caller)
{
    (void)caller;
    if (!LIKELY(*fast_path_enabled && size < MEMSET_LIMIT))
        return allocate_slow_path(size, 0, true);
    void *const ptr = mm_malloc(size);
    /* This hides the size's bound. Otherwise gcc would use a slow string instruction. */
    __asm__("" : "+r"(size));
    return ptr != NULL ? memset(ptr, 0, size) : NULL;
}

void *serve_reallocate(void *ptr, size_t size, Call call)
{
    if (ptr == NULL)
        return serve_allocate(size, 0, call.caller);
    return can_use_fast_path(ptr) && size < LARGE_SIZE ? mm_realloc(ptr, size)
                                                       : resize_slow_path(ptr, size);
}

void serve_free(void *ptr, Call call)
{
    (void)call;
    if (can_use_fast_path(ptr))
        mm_free(ptr);
    else if (ptr != NULL)
        free_slow_path(ptr);
}

void serve_free_sized(void *ptr, size_t size, Call call)
{
    (void)size;
    serve_free(ptr, call);
}

size_t serve_size(const void *ptr, Call call)
{
    (void)call;
    if (can_use_fast_path(ptr))
        return mm_usable_size(ptr);
    return ptr != NULL ? usable_size_slow_path(ptr) : 0;
}

// NOLINTBEGIN(bugprone-suspicious-include): so that the functions above are inlined
#include "tools/mmrun/preload/cxx.c"
#include "tools/mmrun/preload/libc.c"
// NOLINTEND(bugprone-suspicious-include)
