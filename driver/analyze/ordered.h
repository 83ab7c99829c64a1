/* An ordered set that can say which entries lie on either side of a key. */
#ifndef DRIVER_ORDERED_H
#define DRIVER_ORDERED_H

#include <stddef.h>
#include <stdint.h>

/* Ordered by `key` and then by `tie`. No two entries have both the same. */
typedef struct {
    size_t key, tie;
} entry_t;

/* All zeros is an empty set. */
typedef struct {
    struct node *nodes;
    uint32_t root, spare, used, capacity;
} ordered_t;

typedef struct {
    const entry_t *below, *from; /* the last with a smaller key and the one after it, or NULL */
} around_t;

void ordered_add(ordered_t *set, entry_t entry);

/* The entry must be in the set. */
void ordered_remove(ordered_t *set, entry_t entry);

/* The entries stay where they are until the next is added. */
around_t ordered_around(const ordered_t *set, size_t key);

void ordered_clear(ordered_t *set);

#endif
