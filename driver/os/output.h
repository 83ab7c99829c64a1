/* Writes the output files that the user asks for, and redirects the standard streams. */
#ifndef DRIVER_OUTPUT_H
#define DRIVER_OUTPUT_H

#include "util.h"

typedef enum { OUTPUT_MAP, OUTPUT_SHRUNK } output_kind_t;

/* The first line of a trace written by --shrink ends with this white space, so that the driver can
 * recognise such a file. A comment cannot be used, because the course's driver does not accept
 * one. */
#define SHRUNK_MARK " \t \n"

/* Exits unless `path` can be written, and is either new or an earlier output of the same kind. */
void output_check(const char *path, output_kind_t kind);

/* Creates the folder if it does not exist. Exits if it is not writable. */
void output_make_folder(const char *path);

/* An output file that is being written. The data goes to a temporary file, which replaces the old
 * file only when it is complete. */
typedef struct {
    FILE *file;
    char *path;
    char *temp_path; /* the temporary file; NULL for a device or a pipe */
} output_t;

output_t output_open(const char *path);
void output_close(output_t output);

/* Reserves standard output for a JSON or CSV document, and returns a stream for it. Everything else
 * that the driver or an allocator prints goes to standard error, until output_release_stdout. */
FILE *output_claim_stdout(void);
void output_release_stdout(void);

/* Saved descriptors for standard output and standard error. */
typedef struct {
    int out, error;
} streams_t;

/* Sends standard output and standard error to `descriptor`, until output_restore. */
streams_t output_redirect(int descriptor);
void output_restore(streams_t streams);

/* Copies everything that can be read now from `from` to `to`, which is STDOUT_FILENO or
 * STDERR_FILENO. Returns whether anything was copied. */
bool output_forward(int from, int to);

#endif
