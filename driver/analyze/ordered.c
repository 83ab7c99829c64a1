/* A treap (a randomised binary search tree) stored in one array. tsearch would call malloc for
 * every node, which is expensive here: timing_prepare makes malloc use mmap for every block. */
#include "ordered.h"

#include <stdlib.h>

#include "driver/os/util.h"

enum { NONE = 0, FIRST_CAPACITY = 64 };

struct node {
    entry_t entry;
    uint32_t left, right; /* indexes; `left` also links the spare nodes */
};

static bool precedes(entry_t a, entry_t b)
{
    return a.key != b.key ? a.key < b.key : a.tie < b.tie;
}

/* A node's priority. A parent's is higher than its children's. Pseudo-random priorities keep the
 * tree shallow. */
static uint32_t priority_of(uint32_t node)
{
    node *= UINT32_C(0x9E3779B1);
    return (node ^ node >> 15) * UINT32_C(0x85EBCA6B);
}

static uint32_t *child_toward(struct node *node, entry_t entry)
{
    return precedes(entry, node->entry) ? &node->left : &node->right;
}

static uint32_t new_node(ordered_t *set)
{
    const uint32_t spare = set->spare;
    if (spare != NONE) {
        set->spare = set->nodes[spare].left;
        return spare;
    }
    if (++set->used >= set->capacity) {
        set->capacity = 2 * set->capacity + FIRST_CAPACITY;
        set->nodes = must_have(realloc(set->nodes, set->capacity * sizeof *set->nodes));
    }
    return set->used;
}

void ordered_add(ordered_t *set, entry_t entry)
{
    const uint32_t new = new_node(set);
    struct node *const nodes = set->nodes;
    uint32_t *link = &set->root;
    while (*link != NONE && priority_of(*link) > priority_of(new))
        link = child_toward(&nodes[*link], entry);

    /* Split the subtree that was here into the new node's two children. */
    uint32_t *lesser = &nodes[new].left;
    uint32_t *greater = &nodes[new].right;
    for (uint32_t at = *link; at != NONE;) {
        uint32_t *const next = child_toward(&nodes[at], entry);
        uint32_t **const side = next == &nodes[at].left ? &greater : &lesser;
        **side = at;
        *side = next;
        at = *next;
    }
    *lesser = *greater = NONE;
    nodes[new].entry = entry;
    *link = new;
}

void ordered_remove(ordered_t *set, entry_t entry)
{
    struct node *const nodes = set->nodes;
    uint32_t *link = &set->root;
    while (nodes[*link].entry.key != entry.key || nodes[*link].entry.tie != entry.tie)
        link = child_toward(&nodes[*link], entry);
    const uint32_t old = *link;

    /* Merge the removed node's two children into one subtree. */
    uint32_t lesser = nodes[old].left;
    uint32_t greater = nodes[old].right;
    while (lesser != NONE && greater != NONE) {
        uint32_t *const higher = priority_of(lesser) > priority_of(greater) ? &lesser : &greater;
        *link = *higher;
        link = child_toward(&nodes[*higher], entry);
        *higher = *link;
    }
    *link = lesser != NONE ? lesser : greater;
    nodes[old].left = set->spare;
    set->spare = old;
}

around_t ordered_around(const ordered_t *set, size_t key)
{
    around_t around = {NULL, NULL};
    for (uint32_t at = set->root; at != NONE;) {
        const struct node *const node = &set->nodes[at];
        const bool below = node->entry.key < key;
        *(below ? &around.below : &around.from) = &node->entry;
        at = below ? node->right : node->left;
    }
    return around;
}

void ordered_clear(ordered_t *set)
{
    free(set->nodes);
    *set = (ordered_t){0};
}
