/* The library that mmrun preloads is built in two modes. Both use every file in this folder.
 *
 *     libc.c, cxx.c, info.c       what the program calls
 *     ../guard/ or ../plain/      the mode, which defines the functions below
 *     pool.h                      sends a request to one of these two:
 *       allocator.c, arena.c        mm.c, and the memlib that it runs on
 *       large.c, pages.c            a mapping for each large block
 *
 * Any thread may call these functions, even before the library is initialized. */
#ifndef MMRUN_SERVE_H
#define MMRUN_SERVE_H

#include <stdbool.h>
#include <stddef.h>

/* HOT inlines every call to a function in the same translation unit, except calls to COLD
 * functions. */
#define HOT __attribute__((flatten))
#define COLD __attribute__((noinline))

/* The program's call that is being handled. */
typedef struct {
    const char *name;
    void *caller; /* its return address; NULL at exit */
} Call;

/* Macros, because they must be evaluated in the function that the program called. */
#ifndef CALLER
#define CALLER __builtin_return_address(0)
#endif
#define CALL(name) ((Call){name, CALLER})

/* The mode's part of start_library. */
void serve_start(void);

/* These three return NULL with ENOMEM on failure. `alignment` is 0 or a power of two. Every block
 * has at least the ABI's alignment. */
void *serve_allocate(size_t size, size_t alignment, void *caller);
void *serve_zeroed(size_t size, void *caller);
void *serve_reallocate(void *ptr, size_t size, Call call);

/* `ptr` may be NULL. */
void serve_free(void *ptr, Call call);
void serve_free_sized(void *ptr, size_t size, Call call);
size_t serve_size(const void *ptr, Call call);

#endif
