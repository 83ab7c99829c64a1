#include "fence.h"

#include <err.h>
#include <string.h>
#include <sys/mman.h>

#include "driver/util.h"
#include "memlib.h"

enum {
    PAINT = 0xA5,
    LEAST_ALIGNMENT = 8, /* memlib's own */
    STRIDE = 64 * 1024, /* whole pages on any machine; at least this much paint follows the break */
    EDGE = 32,          /* so much of it is inspected after every request */
};

/* A fixed place makes a failure repeat exactly. On a 64-bit machine this one lies where neither
 * half of an address is a valid pointer, or looks like NULL. */
static const uint64_t PREFERRED_ADDRESS = 0x200040010000;

/* Offsets count from `base`, the first accessible byte. */
static struct {
    unsigned char *base;
    size_t span;       /* of all that may become accessible */
    size_t start, end; /* of the heap */
    size_t painted;    /* where the paint ends; 0 while the fence is down */
    size_t expected_size;
    int refusal;
    const unsigned char *breach;
} fence;

static size_t paint_end_for(size_t heap_end)
{
    return (heap_end / STRIDE + 2) * STRIDE;
}

static void protect(size_t from, size_t to, int access)
{
    if (mprotect(fence.base + from, to - from, access) != 0)
        err(EXIT_TROUBLE, "cannot get memory for the heap");
}

static void extend_paint(void)
{
    const size_t wanted = paint_end_for(fence.end);
    if (wanted <= fence.painted)
        return;
    protect(fence.painted, wanted, PROT_READ | PROT_WRITE);
    memset(fence.base + fence.painted, PAINT, wanted - fence.painted);
    fence.painted = wanted;
}

static void inspect(size_t from, size_t to)
{
    to = smaller_of(to, fence.painted);
    if (from >= to || fence.breach != NULL)
        return;
    const unsigned char *byte = fence.base + from;
    if (*byte == PAINT && memcmp(byte, byte + 1, to - from - 1) == 0)
        return; /* each byte equals the one before it */
    while (*byte == PAINT)
        byte++;
    fence.breach = byte;
}

static void follow_sbrk(int incr)
{
    if (mem_heapsize() == fence.expected_size && incr != 0)
        fence.refusal = incr;
    fence.expected_size = mem_heapsize();
    const size_t end = larger_of(fence.end, fence.start + mem_heapsize());
    inspect(fence.end, end);
    fence.end = end;
    if (fence.painted != 0)
        extend_paint();
}

unsigned char *fence_open(size_t limit, const plan_t *plan)
{
    const uint64_t start =
        plan->heap_address != 0
            ? plan->heap_address
            : PREFERRED_ADDRESS + larger_of(plan_alignment(plan), LEAST_ALIGNMENT);
    fence.start = (size_t)((start - 1) % STRIDE + 1);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void *const hint = (void *)(uintptr_t)(start - fence.start - STRIDE);
    fence.span = paint_end_for(fence.start + limit);
    unsigned char *const mapping = mmap(hint, STRIDE + fence.span + STRIDE, PROT_NONE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) // NOLINT(performance-no-int-to-ptr)
        err(EXIT_TROUBLE, "cannot reserve a heap of %zu bytes (--heap sets a smaller one)", limit);
    fence.base = mapping + STRIDE;
    mem_init_at(fence.base + fence.start, limit);
    return fence.base + fence.start;
}

void fence_close(void)
{
    mem_deinit();
    munmap(fence.base - STRIDE, STRIDE + fence.span + STRIDE);
}

void fence_reset(fence_mode_t mode)
{
    mem_reset_brk();
    mem_observe(mode == FENCE_AWAY ? NULL : follow_sbrk);
    fence.end = fence.start;
    fence.painted = fence.expected_size = 0;
    fence.breach = NULL;
    protect(0, fence.span, mode == FENCE_UP ? PROT_NONE : PROT_READ | PROT_WRITE);
    if (mode == FENCE_UP)
        extend_paint();
}

size_t fence_heap_size(void)
{
    return fence.end - fence.start;
}

int fence_take_refusal(void)
{
    const int refusal = fence.refusal;
    fence.refusal = 0;
    return refusal;
}

const unsigned char *fence_breach(bool thorough, uintptr_t suspect)
{
    const size_t suspect_offset = suspect - (uintptr_t)fence.base;
    inspect(thorough ? 0 : fence.start - smaller_of(fence.start, EDGE), fence.start);
    inspect(fence.end, thorough ? fence.painted : fence.end + EDGE);
    if (suspect_offset < fence.start || suspect_offset >= fence.end)
        inspect(suspect_offset, suspect_offset + 1);
    return fence.breach;
}
