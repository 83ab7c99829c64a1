/* Changes what one read of a watched allocator finds, to see what depends on it. */
#ifndef DRIVER_PERTURB_H
#define DRIVER_PERTURB_H

#include <string.h>

#include "clues.h"

/* Up to 8 bytes of the heap, and what they held. */
typedef struct {
    unsigned char *at;
    size_t size;
    uint64_t value;
} word_t;

/* The number is right on a little-endian machine, and consistent on any. */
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

/* Returns twice. A copy of the process gets true, and goes on with the word slightly altered until
 * it calls perturb_conclude or crashes. This process then gets false, and the conclusion. */
bool perturb_branch(word_t word, influence_t *conclusion);

_Noreturn void perturb_conclude(influence_t influence);

#endif
