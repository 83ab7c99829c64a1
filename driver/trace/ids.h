/* Maps a trace's ids, which may have gaps, to consecutive numbers 1, 2, 3, ..., called handles. */
#ifndef DRIVER_IDS_H
#define DRIVER_IDS_H

#include <stdint.h>

typedef enum { ID_NULL, ID_LIVE, ID_FREED } id_state_t;

/* The state of one id while the trace is being read. */
typedef struct {
    uint32_t id;
    uint32_t next; /* the next handle in the same bucket, or 0 */
    id_state_t state;
    uint64_t size; /* 0 unless it is live */
} id_entry_t;

/* A chained hash table. All zeros is an empty one. */
typedef struct {
    id_entry_t *entries; /* by handle */
    uint32_t *buckets;
    uint32_t count;
    uint32_t capacity;
} id_table_t;

/* Returns the id's handle, adding it as ID_NULL if it is new, or 0 when memory runs out. */
uint32_t ids_handle(id_table_t *table, uint32_t id);

void ids_free(id_table_t *table);

#endif
