/* The C functions: all that glibc's manual lists under "Replacing malloc", and those whose
 * allocation site would otherwise be inside libc. Where the C standard allows a choice, they behave
 * like glibc's. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "linkage.h"
#include "serve.h"

/* The first two are new in C23, so older versions of glibc lack them. glibc no longer declares
 * cfree. */
// NOLINTBEGIN(readability-redundant-declaration)
void free_sized(void *ptr, size_t size);
void free_aligned_sized(void *ptr, size_t alignment, size_t size);
void cfree(void *ptr);
// NOLINTEND(readability-redundant-declaration)

/* On overflow it returns SIZE_MAX, so that the allocation fails. */
static size_t product(size_t count, size_t size)
{
    size_t total = 0;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

static bool is_power_of_two(size_t number)
{
    return number != 0 && (number & (number - 1)) == 0;
}

static HOT char *copy_string(const char *string, size_t length, void *caller)
{
    char *const copy = serve_allocate(length + 1, 0, caller);
    if (copy != NULL) {
        memcpy(copy, string, length);
        copy[length] = '\0';
    }
    return copy;
}

REPLACEMENT HOT void *malloc(size_t size)
{
    return serve_allocate(size, 0, CALLER);
}

REPLACEMENT HOT void *calloc(size_t count, size_t size)
{
    return serve_zeroed(product(count, size), CALLER);
}

REPLACEMENT HOT void *realloc(void *ptr, size_t size)
{
    return serve_reallocate(ptr, size, CALL("realloc"));
}

REPLACEMENT void *reallocarray(void *ptr, size_t count, size_t size)
{
    return serve_reallocate(ptr, product(count, size), CALL("reallocarray"));
}

REPLACEMENT HOT void free(void *ptr)
{
    serve_free(ptr, CALL("free"));
}

REPLACEMENT void cfree(void *ptr)
{
    serve_free(ptr, CALL("cfree"));
}

REPLACEMENT HOT void free_sized(void *ptr, size_t size)
{
    serve_free_sized(ptr, size, CALL("free_sized"));
}

REPLACEMENT void free_aligned_sized(void *ptr, size_t alignment, size_t size)
{
    (void)alignment;
    serve_free_sized(ptr, size, CALL("free_aligned_sized"));
}

REPLACEMENT HOT size_t malloc_usable_size(void *ptr)
{
    return serve_size(ptr, CALL("malloc_usable_size"));
}

REPLACEMENT void *aligned_alloc(size_t alignment, size_t size)
{
    if (is_power_of_two(alignment))
        return serve_allocate(size, alignment, CALLER);
    errno = EINVAL;
    return NULL;
}

REPLACEMENT void *memalign(size_t alignment, size_t size)
{
    size_t power = 1;
    while (power < alignment && power <= SIZE_MAX / 2)
        power *= 2;
    return serve_allocate(size, power, CALLER);
}

REPLACEMENT int posix_memalign(void **result, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *const ptr = serve_allocate(size, alignment, CALLER);
    if (ptr == NULL)
        return ENOMEM;
    *result = ptr;
    return 0;
}

REPLACEMENT void *valloc(size_t size)
{
    return serve_allocate(size, (size_t)getpagesize(), CALLER);
}

REPLACEMENT void *pvalloc(size_t size)
{
    const size_t page = (size_t)getpagesize();
    return serve_allocate(product(size / page + (size % page != 0), page), page, CALLER);
}

REPLACEMENT char *strdup(const char *string)
{
    return copy_string(string, strlen(string), CALLER);
}

REPLACEMENT char *strndup(const char *string, size_t most)
{
    return copy_string(string, strnlen(string, most), CALLER);
}

/* glibc's aliases for its own functions. A program may pass their blocks to free. */
#define LIBC_ALIAS(name) REPLACEMENT __typeof__(name) __libc_##name __attribute__((alias(#name)))
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wmissing-attributes"
LIBC_ALIAS(malloc);
LIBC_ALIAS(calloc);
LIBC_ALIAS(realloc);
LIBC_ALIAS(free);
LIBC_ALIAS(memalign);
LIBC_ALIAS(valloc);
LIBC_ALIAS(pvalloc);
