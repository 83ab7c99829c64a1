/* A broken allocator for each kind of fault: the bump allocator, with the flaw that $FAULT names.
 * Most flaws appear only at a request of BAD_SIZE bytes, so a test knows which line to expect. */
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>

#include "mm.h"

static int bump_init(void);
static void *bump_malloc(size_t size);
static void bump_free(void *ptr);
static void *bump_realloc(void *ptr, size_t size);

#define mm_init bump_init
#define mm_malloc bump_malloc
#define mm_free bump_free
#define mm_realloc bump_realloc
#include "../../examples/bump.c" // NOLINT(bugprone-suspicious-include)
#undef mm_init
#undef mm_malloc
#undef mm_free
#undef mm_realloc

team_t team = {"broken", NULL, "", NULL, NULL};

enum { BAD_SIZE = 77 };

static const char *flaw;
static unsigned inits;
static char *previous; /* the block that malloc returned last */
static bool inconsistent;

static bool is(const char *name)
{
    return flaw != NULL && strcmp(flaw, name) == 0;
}

static void flip(volatile char *byte)
{
    *byte = (char)~*byte; // NOLINT(clang-analyzer-core.NullDereference)
}

/* The address is volatile, so that the compiler cannot see the invalid access. */
static char *at_address(volatile uintptr_t address)
{
    return (char *)address; // NOLINT(performance-no-int-to-ptr)
}

static void recurse(const volatile char *caller) // NOLINT(misc-no-recursion)
{
    volatile char frame[1024] = {*caller};
    if (frame[0] == 0)
        recurse(frame);
    frame[0] = 1;
}

static void write_wrongly(void)
{
    char *const end = (char *)mem_heap_hi() + 1;
    if (previous != NULL &&
        (is("flip") || (is("second-init") && inits == 2) || (is("tenth-init") && inits >= 10)))
        flip(previous + 5);
    if (is("past-break"))
        flip(end);
    if (is("well-past-break"))
        flip(end + 5000);
    if (is("far-past-break"))
        flip(end + 1000000);
    if (is("before-heap"))
        flip((char *)mem_heap_lo() - 1);
    if (is("null-pointer") || (is("timed-crash") && inits == 3))
        flip(at_address(16));
    if (is("unchecked-sbrk"))
        flip(mem_sbrk(INT_MAX));
}

static void end_wrongly(void)
{
    if (is("exit")) {
        printf("last words");
        exit(EXIT_SUCCESS);
    }
    if (is("abort"))
        abort();
    if (is("killed"))
        raise(SIGKILL);
    if (is("recurse"))
        recurse("");
    while (is("hang"))
        pause();
}

static char *answer_wrongly(char *block)
{
    if (is("null"))
        return NULL;
    if (is("misalign"))
        return block + 4;
    if (is("outside"))
        return block + 8;
    if (is("overlap") && previous != NULL)
        return previous;
    if (is("enclose") && previous != NULL)
        return previous - HEADER;
    return block;
}

static bool is_idle(void)
{
    return is("timed-idle") && inits == 3;
}

int mm_init(void)
{
    flaw = getenv("FAULT");
    inits++;
    previous = NULL;
    inconsistent = false;
    if (is("chatter") && inits == 1)
        puts("{chatter");
    if (is("reinit"))
        mem_init();
    if (is("init") || (is("timed-init") && inits == 3))
        return -1;
    return bump_init();
}

void *mm_malloc(size_t size)
{
    if ((size == 0 && is("null-for-0")) || is_idle())
        return NULL;
    if (size == BAD_SIZE && is("write-then-grow"))
        flip((char *)mem_heap_hi() + 20);
    char *block = bump_malloc(size);
    if (size == BAD_SIZE) {
        inconsistent = is("inconsistent");
        write_wrongly();
        end_wrongly();
        block = answer_wrongly(block);
    }
    previous = block;
    return block;
}

void mm_free(void *ptr)
{
    if (is("free-scribbles") && previous != NULL && previous != ptr)
        *previous = 0;
    if (is("free-exits") && ptr != NULL)
        exit(3);
    if (ptr == previous)
        previous = NULL;
    bump_free(ptr);
}

void *mm_realloc(void *ptr, size_t size)
{
    if (is_idle())
        return NULL;
    const size_t old_size = ptr != NULL ? (size_t)((const uint64_t *)ptr)[-1] : 0;
    const size_t kept = old_size < size ? old_size : size;
    if (kept == size && kept != 0 && is("realloc-in-place")) {
        flip((char *)ptr + kept - 1);
        return ptr;
    }
    char *const moved = bump_realloc(ptr, size);
    if (moved != NULL && kept != 0 && is("realloc-zeroes"))
        memset(moved, 0, kept);
    if (moved != NULL && kept != 0 && is("realloc-drops-byte"))
        moved[kept - 1] = moved[size]; /* as if it had never been copied */
    return moved;
}

int mm_check(void)
{
    if (is("check-crashes") && previous != NULL)
        abort();
    if (is("count-checks"))
        puts("checked");
    return !inconsistent;
}
