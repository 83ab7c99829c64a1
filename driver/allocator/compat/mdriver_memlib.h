/* The driver compiles this file with a handout's memlib.c, to define mdriver_memlib. */
#include "mdriver_exports.h"

#include "memlib.c"

/* In some handouts, mem_init takes a flag that selects another kind of heap. The driver passes
 * 0. */
#define MDRIVER_TAKES_NOTHING __builtin_types_compatible_p(__typeof__(mem_init), void(void))

static void mdriver_ignore(int flag)
{
    (void)flag;
}

static void mdriver_nothing(void)
{
}

static void mdriver_open(void)
{
    __builtin_choose_expr(MDRIVER_TAKES_NOTHING, mem_init, mdriver_nothing)();
    __builtin_choose_expr(MDRIVER_TAKES_NOTHING, mdriver_ignore, mem_init)(0);
}

/* If mem_sbrk takes a long, compile.c renames the allocator's calls of it to mdriver_sbrk. */
#ifdef MDRIVER_WIDE_SBRK
void *mdriver_sbrk(long incr)
{
    return mem_sbrk(incr);
}
#endif

__attribute__((visibility("default"))) const struct mdriver_memlib mdriver_memlib = {
    mdriver_open, mem_deinit, mem_reset_brk, mem_heap_lo, mem_heapsize};
