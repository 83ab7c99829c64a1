/* Only the lab's four functions are used. */
#include "subject.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>

#include "arena.h"
#include "mm.h"
#include "report.h"
#include "tools/mmrun/settings.h"

enum { LARGEST_REQUEST = INT_MAX - (1 << 16) }; /* mem_sbrk takes an int */

/* An allocator that was written for the lab alone may well keep offsets in 32 bits. */
#ifdef MMRUN_NATIVE
static const size_t LARGEST_HEAP = NO_LIMIT;
#else
static const size_t LARGEST_HEAP = UINT32_MAX;
#endif

/* Whether mm.c is at work. A printf or the like in it comes back here for memory, and must do
 * without: stdio then writes unbuffered. */
static bool in_allocator;

/* A failed assert in mm.c ends here. libc's would need memory for its message. */
__attribute__((visibility("hidden"))) _Noreturn void
__assert_fail(const char *assertion, const char *file, unsigned line, const char *function);

void __assert_fail(const char *assertion, const char *file, unsigned line, const char *function)
{
    report_failure("%s:%u: %s: assertion '%s' failed", file, line, function, assertion);
}

void subject_start(void)
{
    arena_start(LARGEST_HEAP);
    in_allocator = true;
    if (mm_init() < 0) {
        if (settings.limit == NO_LIMIT)
            report_failure("mm_init failed");
        report_failure("mm_init failed on a heap of %zu byte%s", settings.limit,
                       plural(settings.limit));
    }
    in_allocator = false;
}

/* Allocates if `ptr` is NULL. */
static inline void *request(void *ptr, size_t size)
{
    void *block = NULL;
    if (!in_allocator && size <= LARGEST_REQUEST) {
        in_allocator = true;
        block = ptr == NULL ? mm_malloc(size) : mm_realloc(ptr, size);
        in_allocator = false;
    }
    if (block == NULL)
        errno = ENOMEM;
    else if (!arena_has(block) || size > arena.size - arena_offset(block) ||
             (uintptr_t)block % LAB_ALIGNMENT != 0)
        report_failure("mm.c returned %p, which is misaligned or outside the heap", block);
    return block;
}

void *subject_malloc(size_t size)
{
    return request(NULL, size);
}

void *subject_realloc(void *ptr, size_t size)
{
    return request(ptr, size);
}

void subject_free(void *ptr)
{
    in_allocator = true;
    mm_free(ptr);
    in_allocator = false;
}
