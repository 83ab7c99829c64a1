/* Carries records from one of the driver's processes to another, of either word size. The same
 * calls write a record and read it, so that each is described once. */
#ifndef DRIVER_SERIALIZE_H
#define DRIVER_SERIALIZE_H

#include "util.h"

typedef struct {
    FILE *file;
    bool writing;
} stream_t;

stream_t serialize_open(const char *path, bool writing);
void serialize_close(stream_t stream);

/* For a value that has the same bytes at both word sizes. The reader checks its size. */
#define SERIALIZE(stream, value) serialize_bytes(stream, &(value), sizeof(value))
void serialize_bytes(stream_t stream, void *bytes, size_t size);

/* For a pointer to such bytes, which may be NULL. It returns the pointer; a reader gets new memory.
 */
void *serialize_pointer(stream_t stream, void *bytes, size_t size);

void serialize_text(stream_t stream, char **text); /* which may be NULL */
void serialize_list(stream_t stream, list_t *list);

#endif
