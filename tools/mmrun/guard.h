/* The checked allocator that the C and C++ functions are written on. Any thread may call it. */
#ifndef MMRUN_GUARD_H
#define MMRUN_GUARD_H

#include <stddef.h>

#include "misuse.h"

/* Marks a function that takes the place of the runtime's. All else is hidden from the program. */
#define REPLACEMENT __attribute__((visibility("default")))

/* Macros, because they must be evaluated in the function that the program called. */
#define CALLER __builtin_return_address(0)
#define CALL(name) ((Call){name, CALLER})

/* Reads the settings and sets up the heap, unless that is done. */
void guard_start(void);

/* Returns NULL with ENOMEM on failure. `alignment` is 0 or a power of two; the ABI's is the least.
 */
void *guard_allocate(size_t size, size_t alignment, void *caller);

/* These four stop the program unless `ptr` is NULL, or a live block whose markers are intact. */
void *guard_reallocate(void *ptr, size_t size, Call call);
void guard_free(void *ptr, Call call);
void guard_free_sized(void *ptr, size_t size, Call call);
size_t guard_size(const void *ptr, Call call);

/* Stops the program unless every live block's markers are intact. */
void guard_check_all(void);

#endif
