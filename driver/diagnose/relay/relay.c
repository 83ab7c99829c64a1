/* Linked into an instrumented build in place of a sanitizer's runtime. It defines the functions
 * whose calls the compiler inserts, as well as memcpy and similar functions, and passes each call
 * to the driver. The symbols are hidden, so that they do not clash with a real sanitizer's. They
 * are also weak, so that the allocator may define the same names. */
#include "relay.h"

#include <stdint.h>

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot have them
#define RELAY(declaration)                                                                         \
    __attribute__((weak, visibility("hidden"))) declaration;                                       \
    declaration
// NOLINTEND(bugprone-macro-parentheses)
#define HOOK(hook, ...) (mdriver_hooks.hook != NULL ? mdriver_hooks.hook(__VA_ARGS__) : (void)0)
#define PC __builtin_return_address(0)

static _Bool overlap(const void *to, const void *from, size_t size)
{
    const uintptr_t distance = (uintptr_t)to - (uintptr_t)from;
    return distance != 0 && (distance < size || -distance < size);
}

/* clang-format off */
#define ACCESSES(size)                                                                             \
    RELAY(void __asan_load##size##_noabort(void *at)) { HOOK(read, PC, at, size); }                \
    RELAY(void __asan_store##size##_noabort(void *at)) { HOOK(write, PC, at, size); }              \
    RELAY(void __tsan_read##size(void *at)) { HOOK(read, PC, at, size); }                          \
    RELAY(void __tsan_write##size(void *at)) { HOOK(write, PC, at, size); }

#define COPY(name, may_overlap)                                                                    \
    RELAY(void *name(void *to, const void *from, size_t size))                                     \
    { if (!(may_overlap) && overlap(to, from, size)) HOOK(overlap, PC, to, from, size);            \
      HOOK(copy, PC, to, from, size); return mdriver_memmove(to, from, size); }

#define FILL(name)                                                                                 \
    RELAY(void *name(void *to, int byte, size_t size))                                             \
    { HOOK(write, PC, to, size); return mdriver_memset(to, byte, size); }

ACCESSES(1) ACCESSES(2) ACCESSES(4) ACCESSES(8) ACCESSES(16)
RELAY(void __asan_loadN_noabort(void *at, size_t size)) { HOOK(read, PC, at, size); }
RELAY(void __asan_storeN_noabort(void *at, size_t size)) { HOOK(write, PC, at, size); }
RELAY(void __tsan_read_range(void *at, size_t size)) { HOOK(read, PC, at, size); }
RELAY(void __tsan_write_range(void *at, size_t size)) { HOOK(write, PC, at, size); }
RELAY(void __tsan_init(void)) {}
RELAY(void __tsan_func_entry(void *pc)) { (void)pc; }
RELAY(void __tsan_func_exit(void)) {}

/* The names used by libc, by newer versions of clang, and by the later labs. */
COPY(memcpy, 0) COPY(__asan_memcpy, 0) COPY(mem_memcpy, 0) COPY(mm_memcpy, 0)
COPY(memmove, 1) COPY(__asan_memmove, 1)
FILL(memset) FILL(__asan_memset) FILL(mem_memset) FILL(mm_memset)
RELAY(void bzero(void *to, size_t size)) { HOOK(write, PC, to, size); mdriver_memset(to, 0, size); }
RELAY(void bcopy(const void *from, void *to, size_t size))
{ HOOK(copy, PC, to, from, size); mdriver_memmove(to, from, size); }
RELAY(uint64_t mem_read(void *from, size_t size))
{ uint64_t value = 0; HOOK(read, PC, from, size); mdriver_memmove(&value, from, size); return value; }
RELAY(void mem_write(void *to, uint64_t value, size_t size))
{ HOOK(write, PC, to, size); mdriver_memmove(to, &value, size); }

RELAY(void __sanitizer_cov_trace_pc(void)) { HOOK(step, PC); }
RELAY(void __asan_handle_no_return(void)) { HOOK(stop, PC); }
RELAY(void __cyg_profile_func_enter(void *function, void *pc)) { HOOK(enter, function, pc); }
RELAY(void __cyg_profile_func_exit(void *function, void *pc)) { (void)pc; HOOK(leave, function); }
/* clang-format on */
