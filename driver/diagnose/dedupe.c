#include "dedupe.h"

/* A place with its caller, since many places are small helpers. */
static bool same_place(const callers_t *a, const callers_t *b)
{
    return a->frames[0] != 0 && a->frames[0] == b->frames[0] && a->frames[1] == b->frames[1];
}

static callers_t place_of(const access_t *access)
{
    return access->kind != ACCESS_NONE ? access->code : (callers_t){{0}};
}

/* Where no line is known, the kind of fault has to do. */
static repeat_t find_repeat(const dedupe_t *seen, const signature_t *new)
{
    const callers_t *const places = new->places;
    const bool has_places = (places[0].frames[0] | places[1].frames[0] | places[2].frames[0]) != 0;
    for (const signature_t *old = seen->all; old < seen->all + seen->count; old++) {
        if (!has_places && old->kind == new->kind)
            return (repeat_t){REPEATS_KIND, old->trace};
        for (size_t i = 0; i < SIGNATURE_PLACES && old->optimised == new->optimised; i++)
            if (same_place(&old->places[i], &places[i]))
                return (repeat_t){REPEATS_LINE, old->trace};
    }
    return (repeat_t){REPEATS_NONE, 0};
}

repeat_t dedupe_add(dedupe_t *seen, uint32_t trace, fault_kind_t kind, const clues_t *clues)
{
    const signature_t new = {trace,
                             kind,
                             clues->optimised,
                             {place_of(&clues->first_wrong.access), place_of(&clues->last.access),
                              clues->header.origin.code}};
    const repeat_t repeat = find_repeat(seen, &new);
    if (repeat.how == REPEATS_NONE && seen->count < MAX_SIGNATURES)
        seen->all[seen->count++] = new;
    return repeat;
}

bool dedupe_has_kind(const dedupe_t *seen, fault_kind_t kind)
{
    return find_repeat(seen, &(signature_t){.kind = kind}).how != REPEATS_NONE;
}
