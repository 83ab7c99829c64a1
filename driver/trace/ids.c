#include "ids.h"

#include <stdbool.h>
#include <stdlib.h>

/* A plain remainder keeps consecutive ids close together in the cache. The capacity is odd, so ids
 * that are aligned addresses also spread evenly. */
static uint32_t *bucket_of(const id_table_t *table, uint32_t id)
{
    return &table->buckets[id % table->capacity];
}

static void link_handle(id_table_t *table, uint32_t handle)
{
    uint32_t *const bucket = bucket_of(table, table->entries[handle].id);
    table->entries[handle].next = *bucket;
    *bucket = handle;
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
    for (uint32_t handle = 1; handle <= table->count; handle++)
        link_handle(table, handle);
    return true;
}

uint32_t ids_handle(id_table_t *table, uint32_t id)
{
    if (table->count == table->capacity && !grow(table))
        return 0;
    for (uint32_t handle = *bucket_of(table, id); handle != 0; handle = table->entries[handle].next)
        if (table->entries[handle].id == id)
            return handle;
    table->entries[++table->count] = (id_entry_t){.id = id, .state = ID_NULL};
    link_handle(table, table->count);
    return table->count;
}

void ids_free(id_table_t *table)
{
    free(table->entries);
    free(table->buckets);
}
