/* Explains a misuse of the heap that the guard has found, and aborts. The lock is held. */
#ifndef MMRUN_MISUSE_H
#define MMRUN_MISUSE_H

#include "heap.h"

/* The call that was being served. */
typedef struct {
    const char *name;
    void *caller; /* its return address; NULL at exit */
} Call;

/* No live block starts at `ptr`. */
_Noreturn void misuse_pointer(const void *ptr, Call call);

/* One of the block's markers has changed. */
_Noreturn void misuse_marker(const Block *block, Call call);

/* A sized free gave `size`, which is not the block's. */
_Noreturn void misuse_size(const Block *block, size_t size, Call call);

#endif
