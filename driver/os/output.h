/* The files that a user asks the driver to write, and the standard streams. */
#ifndef DRIVER_OUTPUT_H
#define DRIVER_OUTPUT_H

#include "util.h"

typedef enum { OUTPUT_MAP, OUTPUT_SHRUNK } output_kind_t;

/* Ends the first line of a shrunk trace, to tell it from any other. A comment would keep the
 * course's driver from reading it. */
#define SHRUNK_MARK " \t \n"

/* Ends the driver unless `path` can be written, and is new or an earlier output of that kind. */
void output_check(const char *path, output_kind_t kind);

/* Makes the folder if it is not there. Ends the driver unless it can be written. */
void output_make_folder(const char *path);

/* What is written takes the place of the old file only when it is whole. */
typedef struct {
    FILE *file;
    char *path;
    char *temp_path; /* NULL for a device or a pipe */
} output_t;

output_t output_open(const char *path);
void output_close(output_t output);

/* Returns standard output, for a JSON or CSV document alone. Whatever the driver or an allocator
 * prints from now on goes to standard error, until the release. */
FILE *output_claim_stdout(void);
void output_release_stdout(void);

/* Where standard output and standard error went before. */
typedef struct {
    int out, error;
} streams_t;

/* Sends both to a descriptor, until they are restored. */
streams_t output_redirect(int descriptor);
void output_restore(streams_t streams);

/* Copies all that can be read now to one of those two. Returns whether there was anything. */
bool output_forward(int from, int to);

#endif
