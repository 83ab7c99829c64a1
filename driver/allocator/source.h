/* Finds the text of the allocator under test. */
#ifndef DRIVER_SOURCE_H
#define DRIVER_SOURCE_H

#include "driver/os/serialize.h"

enum { MAX_SOURCE_BYTES = 16 << 20 };

typedef struct {
    char *name;   /* as the user gave it */
    char *file;   /* its C file, as messages and debug information call that */
    char *path;   /* where that file's text can be read */
    char *beside; /* the folder of its own headers, or NULL */
    char *note;   /* which file was chosen, if there was a choice; else NULL */
    list_t flags; /* for the compiler, beyond the course's */
    bool builtin;
    bool changed; /* it is built in, and its file now holds another text */
} source_t;

/* For an operand; or, given NULL, for the allocator that make built in; or, given its name, for an
 * entry of a class. `handout` is the folder of --course, or NULL. Returns NULL, or the reason why
 * it cannot be read for the caller to free. Free the source in either case. */
char *source_find(const char *path, const char *entry, const char *handout, source_t *source);

/* The text of a source that was found, for the caller to free. */
char *source_text(const source_t *source);

/* If the file is for a lab that has no sbrk heap, a sentence that says so; else NULL. */
char *source_other_lab(const source_t *source);

void source_serialize(stream_t stream, source_t *source);
void source_free(source_t *source);

#endif
