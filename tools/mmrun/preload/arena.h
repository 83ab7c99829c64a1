/* The memory of mm.c's heap. arena.c is the memlib that mm.c is linked with. */
#ifndef MMRUN_ARENA_H
#define MMRUN_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *start;
    size_t size; /* the bytes that mem_sbrk has returned so far */
} Arena;

extern __attribute__((visibility("hidden"))) Arena arena;

/* Creates an empty heap that may grow to `most` bytes. It starts at `address`, or at a chosen free
 * address if that is 0. */
void arena_start(uintptr_t address, size_t most);

/* Zeroes a new block, where possible without making its pages resident. Call it with the lock
 * held. */
void *arena_clear(void *block, size_t size);

static inline size_t arena_offset(const void *ptr)
{
    return (uintptr_t)ptr - (uintptr_t)arena.start;
}

/* `ptr` may be any pointer, even an invalid one. */
static inline bool arena_has(const void *ptr)
{
    return arena_offset(ptr) < arena.size;
}

#endif
