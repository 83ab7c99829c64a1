/* Finds the source file of the allocator under test. */
#ifndef DRIVER_SOURCE_H
#define DRIVER_SOURCE_H

#include "driver/os/serialize.h"

enum { MAX_SOURCE_BYTES = 16 << 20 };

typedef struct {
    char *name;   /* the name that the user gave */
    char *file;   /* the name of its C file in messages and debug information */
    char *path;   /* the path at which that file can be read */
    char *beside; /* the folder to search for its own headers, or NULL */
    char *note;   /* which file was chosen, if there was a choice; else NULL */
    list_t flags; /* compiler flags, in addition to the course's */
    bool builtin;
    bool changed; /* it is built in, and its file has changed since make ran */
} source_t;

/* Whether `path` is a folder without an mm.c that the user gave as an allocator. They may have
 * meant it for -t or --class. */
bool source_is_unclear(const char *path, const char *entry);

/* Finds the allocator at `path`, or the built-in allocator if `path` is NULL. `entry` is the
 * submission's name under --class, or else NULL. `handout` is the folder from --course, or NULL.
 * Returns NULL, or an error message that the caller frees. Call source_free in both cases. */
char *source_find(const char *path, const char *entry, const char *handout, source_t *source);

/* Reads the file that source_find found. The caller frees the result. */
char *source_text(const source_t *source);

/* If the file is for an unsupported version of the lab, returns a message that says so, which the
 * caller frees. Otherwise returns NULL. */
char *source_other_lab(const source_t *source);

void source_serialize(stream_t stream, source_t *source);
void source_free(source_t *source);

#endif
