/* memlib behaves as the course's does. */
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "check.h"
#include "config.h"
#include "memlib.h"

static bool refuses(int incr)
{
    const size_t before = mem_heapsize();
    errno = 0;
    return (intptr_t)mem_sbrk(incr) == -1 && errno == ENOMEM && mem_heapsize() == before;
}

static void a_new_heap_is_empty_and_aligned(void)
{
    mem_init();
    CHECK(mem_heapsize() == 0);
    CHECK((uintptr_t)mem_heap_lo() % ALIGNMENT == 0);
    CHECK((uintptr_t)mem_heap_hi() == (uintptr_t)mem_heap_lo() - 1);
    CHECK(mem_pagesize() == (size_t)getpagesize());
}

static void sbrk_returns_the_old_break(void)
{
    mem_init();
    char *const start = mem_heap_lo();
    CHECK(mem_sbrk(13) == start);
    CHECK(mem_sbrk(0) == start + 13);
    CHECK(mem_sbrk(7) == start + 13);
    CHECK(mem_heapsize() == 20 && mem_heap_hi() == start + 19);
}

static void the_heap_grows_to_its_limit_and_never_shrinks(void)
{
    mem_init();
    CHECK(refuses(LAB_MAX_HEAP + 1) && refuses(INT_MAX));
    memset(mem_sbrk(LAB_MAX_HEAP), 1, LAB_MAX_HEAP);
    CHECK(refuses(1) && refuses(-1) && refuses(INT_MIN));
}

static void reset_keeps_the_old_bytes(void)
{
    mem_init();
    char *const first = mem_sbrk(4);
    memcpy(first, "old", 4);
    mem_reset_brk();
    CHECK(mem_heapsize() == 0);
    CHECK(mem_sbrk(4) == first && strcmp(first, "old") == 0);
}

static void only_deinit_gives_up_the_heap(void)
{
    mem_init();
    const void *const first = mem_sbrk(8);
    mem_init();
    CHECK(mem_heap_lo() == first && mem_heapsize() == 8);
    mem_deinit();
    CHECK(mem_heapsize() == 0 && refuses(1));
    mem_deinit();
    mem_init();
    CHECK(mem_sbrk(LAB_MAX_HEAP) == mem_heap_lo());
}

static void init_at_uses_every_aligned_byte_and_no_other(void)
{
    static _Alignas(ALIGNMENT) char memory[8 * ALIGNMENT];
    mem_init();
    for (size_t from = 0; from <= ALIGNMENT; from++)
        for (size_t to = from; to <= sizeof memory; to++) {
            const size_t start = from == 0 ? 0 : ALIGNMENT;
            const int room = to > start ? (int)(to - start) : 0;
            mem_init_at(memory + from, to - from);
            CHECK(refuses(room + 1));
            CHECK(room == 0 || mem_sbrk(room) == memory + start);
            CHECK(refuses(1));
        }
    mem_deinit();
}

static int observed_incr;
static size_t observed_size;

static void observe(int incr)
{
    observed_incr = incr;
    observed_size = mem_heapsize();
}

static void an_observer_sees_grants_and_refusals(void)
{
    mem_init();
    mem_observe(observe);
    mem_sbrk(24);
    CHECK(observed_incr == 24 && observed_size == 24);
    CHECK(refuses(-8) && observed_incr == -8 && observed_size == 24);
    mem_deinit();
    mem_init();
    mem_sbrk(16);
    CHECK(observed_incr == -8);
}

int main(void)
{
    RUN(a_new_heap_is_empty_and_aligned);
    RUN(sbrk_returns_the_old_break);
    RUN(the_heap_grows_to_its_limit_and_never_shrinks);
    RUN(reset_keeps_the_old_bytes);
    RUN(only_deinit_gives_up_the_heap);
    RUN(init_at_uses_every_aligned_byte_and_no_other);
    RUN(an_observer_sees_grants_and_refusals);
}
