/* Explains a misuse of the heap that the guard has found, and aborts. The lock is held. */
#ifndef MMRUN_MISUSE_H
#define MMRUN_MISUSE_H

#include "tools/mmrun/preload/serve.h"

/* No live block starts at `ptr`. */
_Noreturn void misuse_pointer(const void *ptr, Call call);

/* One of the redzones of the block at `ptr` has changed. */
_Noreturn void misuse_redzone(const void *ptr, Call call);

/* A sized free was called with `size`, which is not the block's size. */
_Noreturn void misuse_size(const void *ptr, size_t size, Call call);

#endif
