/* An ordered set that can find the entries on either side of a key. */
#ifndef DRIVER_ORDERED_H
#define DRIVER_ORDERED_H

#include <stddef.h>
#include <stdint.h>

/* Entries are ordered by `key`, and then by `tie`. No two entries may be equal in both. */
typedef struct {
    size_t key, tie;
} entry_t;

/* All zeros is an empty set. */
typedef struct {
    struct node *nodes;
    uint32_t root, spare, used, capacity;
} ordered_t;

typedef struct {
    /* The last entry with a smaller key, and the first with an equal or larger key; either may be
     * NULL. */
    const entry_t *below, *from;
} around_t;

void ordered_add(ordered_t *set, entry_t entry);

/* The entry must be in the set. */
void ordered_remove(ordered_t *set, entry_t entry);

/* The returned pointers are valid until the next ordered_add. */
around_t ordered_around(const ordered_t *set, size_t key);

void ordered_clear(ordered_t *set);

#endif
