#include "serialize.h"

#include <err.h>
#include <string.h>

stream_t serialize_open(const char *path, bool writing)
{
    const stream_t stream = {.file = fopen(path, writing ? "w" : "r"), .writing = writing};
    if (stream.file == NULL)
        err(EXIT_TROUBLE, "cannot open %s", path);
    return stream;
}

void serialize_close(stream_t stream)
{
    must_close(stream.file, "a temporary file");
}

static void transfer(stream_t stream, void *bytes, size_t size)
{
    const size_t done =
        stream.writing ? fwrite(bytes, 1, size, stream.file) : fread(bytes, 1, size, stream.file);
    if (done != size)
        errx(EXIT_TROUBLE, "cannot %s a temporary file", stream.writing ? "write" : "read");
}

/* Writes `size` or reads a size, and returns the value that is in the file. */
static size_t transfer_size(stream_t stream, size_t size)
{
    uint64_t wide = size;
    transfer(stream, &wide, sizeof wide);
    return (size_t)wide;
}

void serialize_bytes(stream_t stream, void *bytes, size_t size)
{
    if (transfer_size(stream, size) != size)
        errx(EXIT_TROUBLE, "mdriver-32 does not match this driver: run make again");
    transfer(stream, bytes, size);
}

void *serialize_pointer(stream_t stream, void *bytes, size_t size)
{
    if (transfer_size(stream, bytes != NULL) == 0)
        return NULL;
    if (!stream.writing)
        bytes = must_calloc(larger_of(size, 1), 1);
    serialize_bytes(stream, bytes, size);
    return bytes;
}

void serialize_text(stream_t stream, char **text)
{
    const size_t size = transfer_size(stream, *text != NULL ? strlen(*text) + 1 : 0);
    *text = serialize_pointer(stream, *text, size);
}

void serialize_list(stream_t stream, list_t *list)
{
    list->count = transfer_size(stream, list->count);
    if (!stream.writing)
        list->items = must_calloc(list->count + 1, sizeof *list->items);
    for (size_t i = 0; i < list->count; i++)
        serialize_text(stream, &list->items[i]);
}
