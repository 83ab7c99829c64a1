/* Changes the value that one read returns in an instrumented build, to see what depends on it. */
#ifndef DRIVER_PERTURB_H
#define DRIVER_PERTURB_H

#include <string.h>

#include "clues.h"

/* Up to 8 bytes of memory, and their value. */
typedef struct {
    unsigned char *at;
    size_t size;
    uint64_t value;
} word_t;

/* The result is the word's value on a little-endian machine. On others, it is only good for
 * comparing. */
static inline uint64_t word_load(const unsigned char *at, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, at, size);
    return value;
}

/* Gives the word another value until perturb_undo. */
void perturb_alter(word_t word, uint64_t value);

/* Does nothing if no word is altered, or if the allocator has written it since. */
void perturb_undo(void);

/* Returns twice, like fork. The child gets true, and continues with a slightly changed word until
 * it calls perturb_conclude or crashes. The parent then gets false, and the child's
 * `*conclusion`. */
bool perturb_branch(word_t word, influence_t *conclusion);

_Noreturn void perturb_conclude(influence_t influence);

#endif
