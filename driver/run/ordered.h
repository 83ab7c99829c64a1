/* An ordered set that can say which entries lie on either side of a key. */
#ifndef DRIVER_ORDERED_H
#define DRIVER_ORDERED_H

#include <stddef.h>

/* Ordered by `key` and then by `tie`. No two entries have both the same. */
typedef struct {
    size_t key, tie;
} entry_t;

typedef struct {
    void *root;
} ordered_t;

typedef struct {
    const entry_t *below, *from; /* the last with a smaller key and the one after it, or NULL */
} around_t;

void ordered_add(ordered_t *set, entry_t entry);

/* The entry must be in the set. */
void ordered_remove(ordered_t *set, entry_t entry);

around_t ordered_around(const ordered_t *set, size_t key);

void ordered_clear(ordered_t *set);

#endif
