/* The memory of mm.c's heap. arena.c is the memlib that mm.c is linked with. */
#ifndef MMRUN_ARENA_H
#define MMRUN_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *start;
    size_t size; /* what mem_sbrk has granted */
} Arena;

extern __attribute__((visibility("hidden"))) Arena arena;

/* Places an empty heap that may grow to `most` bytes: at that address, unless it is 0. */
void arena_start(uintptr_t address, size_t most);

/* Zeroes a new block, if it can without committing it. Call it with the lock held. */
void *arena_clear(void *block, size_t size);

static inline size_t arena_offset(const void *ptr)
{
    return (uintptr_t)ptr - (uintptr_t)arena.start;
}

/* Any pointer may be asked about. */
static inline bool arena_has(const void *ptr)
{
    return arena_offset(ptr) < arena.size;
}

#endif
