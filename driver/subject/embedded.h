/* The files that make puts inside the driver, so that a copy of it works anywhere. */
#ifndef DRIVER_EMBEDDED_H
#define DRIVER_EMBEDDED_H

#include <stddef.h>

/* A table ends with an entry that has no name. */
typedef struct {
    const char *name;
    size_t size;
    const unsigned char *bytes; /* and then a zero */
} embedded_t;

/* The kit: the headers and scripts that compile an allocator, by their paths in the project. */
extern const embedded_t embedded_kit[];

/* What builtin.sh knows of the allocator that is linked in. The 32-bit twin has none. */
extern const embedded_t embedded_builtin[];

/* The text of one of those, or NULL. */
const char *embedded_about_builtin(const char *name);

/* The path of a file in driver/subject/kit, for the caller to free. The first call unpacks the kit
 * into the scratch folder. */
char *embedded_kit_path(const char *name);

#endif
