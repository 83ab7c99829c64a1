#include "ordered.h"

#include <search.h>
#include <stdlib.h>

#include "driver/util.h"

typedef struct {
    size_t key;
    around_t *around;
} question_t;

static int compare(const void *left, const void *right)
{
    const entry_t *const a = left;
    const entry_t *const b = right;
    return a->key != b->key ? order_of(a->key, b->key) : order_of(a->tie, b->tie);
}

/* Never finds a match, so the search runs down to a leaf, and meets both neighbours on its way. */
static int note_neighbour(const void *asked, const void *met)
{
    const question_t *const question = asked;
    const entry_t *const entry = met;
    if (entry->key < question->key) {
        question->around->below = entry;
        return 1;
    }
    question->around->from = entry;
    return -1;
}

void ordered_add(ordered_t *set, entry_t entry)
{
    entry_t *const copy = must_have(malloc(sizeof *copy));
    *copy = entry;
    must_have(tsearch(copy, &set->root, compare));
}

void ordered_remove(ordered_t *set, entry_t entry)
{
    entry_t *const copy = *(entry_t **)tfind(&entry, &set->root, compare);
    tdelete(&entry, &set->root, compare);
    free(copy);
}

around_t ordered_around(const ordered_t *set, size_t key)
{
    around_t around = {NULL, NULL};
    tfind(&(question_t){key, &around}, &set->root, note_neighbour);
    return around;
}

void ordered_clear(ordered_t *set)
{
    while (set->root != NULL)
        ordered_remove(set, **(entry_t **)set->root);
}
