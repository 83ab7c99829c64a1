/* Passes records between the driver's processes through a file, even if their word sizes differ.
 * The same calls both write and read a record, so each record's format is described only once. */
#ifndef DRIVER_SERIALIZE_H
#define DRIVER_SERIALIZE_H

#include "util.h"

typedef struct {
    FILE *file;
    bool writing;
} stream_t;

stream_t serialize_open(const char *path, bool writing);
void serialize_close(stream_t stream);

/* Writes or reads a value whose layout is the same at both word sizes. Reading checks the size. */
#define SERIALIZE(stream, value) serialize_bytes(stream, &(value), sizeof(value))
void serialize_bytes(stream_t stream, void *bytes, size_t size);

/* Like serialize_bytes, but `bytes` may be NULL. When writing, returns `bytes`. When reading,
 * returns a newly allocated copy, or NULL. */
void *serialize_pointer(stream_t stream, void *bytes, size_t size);

void serialize_text(stream_t stream, char **text); /* `*text` may be NULL */
void serialize_list(stream_t stream, list_t *list);

#endif
