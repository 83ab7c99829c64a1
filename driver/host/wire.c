#include "wire.h"

#include <err.h>
#include <stdint.h>
#include <string.h>

wire_t wire_open(const char *path, bool writing)
{
    const wire_t wire = {.file = fopen(path, writing ? "w" : "r"), .writing = writing};
    if (wire.file == NULL)
        err(EXIT_TROUBLE, "cannot open %s", path);
    return wire;
}

void wire_close(wire_t wire)
{
    must_close(wire.file, "a temporary file");
}

void wire_bytes(wire_t wire, void *bytes, size_t size)
{
    if ((wire.writing ? fwrite(bytes, 1, size, wire.file) : fread(bytes, 1, size, wire.file)) !=
        size)
        errx(EXIT_TROUBLE, "cannot %s a temporary file", wire.writing ? "write" : "read");
}

void wire_size(wire_t wire, size_t *size)
{
    uint64_t wide = *size;
    WIRE(wire, wide);
    *size = (size_t)wide;
}

void wire_text(wire_t wire, char **text)
{
    size_t size = wire.writing && *text != NULL ? strlen(*text) + 1 : 0;
    wire_size(wire, &size);
    if (!wire.writing)
        *text = size != 0 ? must_calloc(size, 1) : NULL;
    if (size != 0)
        wire_bytes(wire, *text, size);
}

void wire_list(wire_t wire, list_t *list)
{
    wire_size(wire, &list->count);
    if (!wire.writing)
        list->items = must_calloc(list->count + 1, sizeof *list->items);
    for (size_t i = 0; i < list->count; i++)
        wire_text(wire, &list->items[i]);
}
