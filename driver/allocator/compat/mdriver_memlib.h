/* A C file that the driver compiles with a handout's memlib.c, and that fills in its exports. */
#include "mdriver_exports.h"

#include "memlib.c"

/* Some take a flag that asks for another kind of heap. */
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

/* compile.c gives the allocator's calls this name, if mem_sbrk takes a whole word. */
#ifdef MDRIVER_WIDE_SBRK
void *mdriver_sbrk(long incr)
{
    return mem_sbrk(incr);
}
#endif

__attribute__((visibility("default"))) const struct mdriver_memlib mdriver_memlib = {
    mdriver_open, mem_deinit, mem_reset_brk, mem_heap_lo, mem_heapsize};
