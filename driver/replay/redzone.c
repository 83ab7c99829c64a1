#include "redzone.h"

#include <err.h>
#include <string.h>
#include <sys/mman.h>

#include "driver/os/util.h"
#include "memlib.h"

enum {
    MIN_ALIGNMENT = 8, /* the alignment that memlib requires */
    /* A whole number of pages on any machine. At least this much filler follows the break. */
    STRIDE = 64 * 1024,
    EDGE = 32, /* the bytes of filler on each side that are checked after every request */
};

/* A fixed address makes failures repeat exactly. On a 64-bit machine, this one is chosen so that
 * neither 32-bit half of a heap address is a valid pointer or looks like NULL. */
static const uint64_t PREFERRED_ADDRESS = 0x200040010000;

/* Offsets count from `base`, the first accessible byte. */
static struct {
    unsigned char *base;
    size_t span;       /* the size of the region that may become accessible */
    size_t start, end; /* the heap's bounds */
    size_t filled;     /* where the filler ends; 0 while the redzone is off */
    size_t expected_size;
    int refusal;
    const unsigned char *damage;
} redzone;

static size_t filler_end_for(size_t heap_end)
{
    return (heap_end / STRIDE + 2) * STRIDE;
}

static void protect(size_t from, size_t to, int access)
{
    if (mprotect(redzone.base + from, to - from, access) != 0)
        err(EXIT_TROUBLE, "cannot get memory for the heap");
}

static void extend_filler(void)
{
    const size_t wanted = filler_end_for(redzone.end);
    if (wanted <= redzone.filled)
        return;
    protect(redzone.filled, wanted, PROT_READ | PROT_WRITE);
    memset(redzone.base + redzone.filled, REDZONE_FILLER, wanted - redzone.filled);
    redzone.filled = wanted;
}

static void inspect(size_t from, size_t to)
{
    to = smaller_of(to, redzone.filled);
    if (from >= to || redzone.damage != NULL)
        return;
    const unsigned char *byte = redzone.base + from;
    if (*byte == REDZONE_FILLER && memcmp(byte, byte + 1, to - from - 1) == 0)
        return; /* each byte equals the one before it */
    while (*byte == REDZONE_FILLER)
        byte++;
    redzone.damage = byte;
}

static void follow_sbrk(int incr)
{
    if (mem_heapsize() == redzone.expected_size && incr != 0)
        redzone.refusal = incr;
    redzone.expected_size = mem_heapsize();
    const size_t end = larger_of(redzone.end, redzone.start + mem_heapsize());
    inspect(redzone.end, end);
    redzone.end = end;
    if (redzone.filled != 0)
        extend_filler();
}

unsigned char *redzone_open(size_t limit, const plan_t *plan)
{
    const uint64_t start = plan->heap_address != 0
                               ? plan->heap_address
                               : PREFERRED_ADDRESS + larger_of(plan->alignment, MIN_ALIGNMENT);
    redzone.start = (size_t)((start - 1) % STRIDE + 1);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void *const hint = (void *)(uintptr_t)(start - redzone.start - STRIDE);
    redzone.span = filler_end_for(redzone.start + limit);
    unsigned char *const mapping = mmap(hint, STRIDE + redzone.span + STRIDE, PROT_NONE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) // NOLINT(performance-no-int-to-ptr)
        err(EXIT_TROUBLE, "cannot reserve a heap of %zu bytes (--heap sets a smaller one)", limit);
    redzone.base = mapping + STRIDE;
    mem_init_at(redzone.base + redzone.start, limit);
    return redzone.base + redzone.start;
}

void redzone_close(void)
{
    mem_deinit();
    munmap(redzone.base - STRIDE, STRIDE + redzone.span + STRIDE);
}

void redzone_reset(redzone_mode_t mode)
{
    mem_reset_brk();
    mem_observe(mode == REDZONE_UNOBSERVED ? NULL : follow_sbrk);
    redzone.end = redzone.start;
    redzone.filled = redzone.expected_size = 0;
    redzone.damage = NULL;
    protect(0, redzone.span, mode == REDZONE_ON ? PROT_NONE : PROT_READ | PROT_WRITE);
    if (mode == REDZONE_ON)
        extend_filler();
}

size_t redzone_heap_size(void)
{
    return redzone.end - redzone.start;
}

int redzone_refusal(void)
{
    return redzone.refusal;
}

int redzone_take_refusal(void)
{
    const int refusal = redzone.refusal;
    redzone.refusal = 0;
    return refusal;
}

const unsigned char *redzone_damage(bool thorough, uintptr_t suspect)
{
    const size_t suspect_offset = suspect - (uintptr_t)redzone.base;
    inspect(thorough ? 0 : redzone.start - smaller_of(redzone.start, EDGE), redzone.start);
    inspect(redzone.end, thorough ? redzone.filled : redzone.end + EDGE);
    if (suspect_offset < redzone.start || suspect_offset >= redzone.end)
        inspect(suspect_offset, suspect_offset + 1);
    return redzone.damage;
}
