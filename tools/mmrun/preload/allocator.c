/* Only the lab's four functions are used. */
#include "allocator.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>

#include "arena.h"
#include "driver/allocator/compat/mdriver_exports.h"
#include "driver/course/course.h"
#include "report.h"
#include "tools/mmrun/settings.h"

/* Hidden, so that a program that defines the same name, as mdriver does, cannot override it. */
// NOLINTNEXTLINE(readability-redundant-declaration)
extern __attribute__((visibility("hidden"))) const struct mdriver_exports mdriver_exports;

enum { LARGEST_REQUEST = INT_MAX - (1 << 16) }; /* mem_sbrk takes an int */

/* An allocator that was written only for the lab may store offsets in 32 bits. */
#ifdef MMRUN_NATIVE
static const size_t LARGEST_HEAP = NO_LIMIT;
#else
static const size_t LARGEST_HEAP = UINT32_MAX;
#endif

/* Whether a call to mm.c is in progress. If mm.c calls a function that allocates, such as printf,
 * that nested request fails. stdio then writes without a buffer. */
static bool in_allocator;

/* A failed assert in mm.c calls this. libc's version would allocate memory for its message. */
__attribute__((visibility("hidden"))) _Noreturn void
__assert_fail(const char *assertion, const char *file, unsigned line, const char *function);

void __assert_fail(const char *assertion, const char *file, unsigned line, const char *function)
{
    report_failure("%s:%u: %s: assertion '%s' failed", file, line, function, assertion);
}

void allocator_start(void)
{
    arena_start(mdriver_exports.later ? (uintptr_t)LATER_HEAP_ADDRESS : 0, LARGEST_HEAP);
    in_allocator = true;
    if (!mdriver_exports.init()) {
        if (settings.limit == NO_LIMIT)
            report_failure("mm_init failed");
        report_failure("mm_init failed with a --limit of %zu byte%s", settings.limit,
                       plural(settings.limit));
    }
    in_allocator = false;
}

/* The University of Washington's lab has no mm_realloc. The old size is not known here, but it is
 * harmless to copy extra bytes from inside the heap. */
static void *resize(void *ptr, size_t size)
{
    if (mdriver_exports.resize != NULL)
        return mdriver_exports.resize(ptr, size);
    void *const moved = mdriver_exports.allocate(size);
    if (arena_has(moved)) {
        memmove(moved, ptr, smaller_of(size, arena.size - arena_offset(ptr)));
        mdriver_exports.release(ptr);
    }
    return moved;
}

/* Allocates if `ptr` is NULL. */
static inline void *request(void *ptr, size_t size)
{
    void *block = NULL;
    if (!in_allocator && size <= LARGEST_REQUEST) {
        in_allocator = true;
        block = ptr == NULL ? mdriver_exports.allocate(size) : resize(ptr, size);
        in_allocator = false;
    }
    if (block == NULL)
        errno = ENOMEM;
    else if (!arena_has(block) || size > arena.size - arena_offset(block) ||
             (uintptr_t)block % LAB_ALIGNMENT != 0)
        report_failure("mm.c returned a block at %p that is %s; test mm.c with mdriver", block,
                       (uintptr_t)block % LAB_ALIGNMENT != 0 ? "not aligned to 8 bytes"
                                                             : "not entirely inside the heap");
    return block;
}

void *allocator_malloc(size_t size)
{
    return request(NULL, size);
}

void *allocator_realloc(void *ptr, size_t size)
{
    return request(ptr, size);
}

void allocator_free(void *ptr)
{
    in_allocator = true;
    mdriver_exports.release(ptr);
    in_allocator = false;
}
