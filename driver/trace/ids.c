#include "ids.h"

#include <stdbool.h>
#include <stdlib.h>

/* A plain remainder keeps neighbouring ids together in the cache. The capacity is odd, so ids that
 * are addresses spread out too. */
static uint32_t *bucket_of(const id_table_t *table, uint32_t id)
{
    return &table->buckets[id % table->capacity];
}

static void link_slot(id_table_t *table, uint32_t slot)
{
    uint32_t *const bucket = bucket_of(table, table->entries[slot].id);
    table->entries[slot].next = *bucket;
    *bucket = slot;
}

static bool grow(id_table_t *table)
{
    const uint32_t capacity = 2 * table->capacity + 61;
    id_entry_t *const entries = realloc(table->entries, (capacity + 1) * sizeof *entries);
    if (entries == NULL)
        return false;
    table->entries = entries;
    uint32_t *const buckets = calloc(capacity, sizeof *buckets);
    if (buckets == NULL)
        return false;
    free(table->buckets);
    table->buckets = buckets;
    table->capacity = capacity;
    for (uint32_t slot = 1; slot <= table->count; slot++)
        link_slot(table, slot);
    return true;
}

uint32_t ids_slot(id_table_t *table, uint32_t id)
{
    if (table->count == table->capacity && !grow(table))
        return 0;
    for (uint32_t slot = *bucket_of(table, id); slot != 0; slot = table->entries[slot].next)
        if (table->entries[slot].id == id)
            return slot;
    table->entries[++table->count] = (id_entry_t){.id = id, .state = ID_NULL};
    link_slot(table, table->count);
    return table->count;
}

void ids_free(id_table_t *table)
{
    free(table->entries);
    free(table->buckets);
}
