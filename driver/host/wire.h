/* Carries records from one of the driver's processes to another, of either word size. The same
 * calls write a record and read it, so that each is described once. */
#ifndef DRIVER_WIRE_H
#define DRIVER_WIRE_H

#include "driver/util.h"

typedef struct {
    FILE *file;
    bool writing;
} wire_t;

wire_t wire_open(const char *path, bool writing);
void wire_close(wire_t wire);

/* For a value that has the same bytes at both word sizes. */
#define WIRE(wire, value) wire_bytes(wire, &(value), sizeof(value))
void wire_bytes(wire_t wire, void *bytes, size_t size);

void wire_size(wire_t wire, size_t *size);
void wire_text(wire_t wire, char **text); /* which may be NULL */
void wire_list(wire_t wire, list_t *list);

#endif
