/* The settings that the mmrun command passes to its library, in one environment variable. */
#ifndef MMRUN_SETTINGS_H
#define MMRUN_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Exit statuses for mmrun's own failures. env(1) and timeout(1) use the same numbers. */
enum { EXIT_MMRUN_FAILED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* No object can be larger than this, so it means "no limit". */
#define NO_LIMIT ((size_t)PTRDIFF_MAX)

/* A descriptor that the program inherits. The program may close it or reuse its number. */
typedef struct {
    int fd;
    uintmax_t identity; /* from file_identity; 0 if there is no file */
} SavedFile;

typedef struct {
    size_t limit;              /* on the heap and the large blocks together */
    bool leaks;                /* --leaks */
    pid_t pid;                 /* the first process, in which mmrun called exec */
    SavedFile report;          /* mmrun's standard error */
    SavedFile trace;           /* --record's file */
    char trace_path[PATH_MAX]; /* its absolute path, or empty */
} Settings;

extern Settings settings;

/* Puts the settings in the environment. False, with errno set, if it cannot. */
bool settings_export(void);

/* Takes the settings from the environment, or the defaults if they are not there. */
void settings_import(void);

/* Returns a number that identifies the file open at `fd`, or 0 if `fd` is not open. */
uintmax_t file_identity(int fd);

/* Whether the descriptor still refers to the same file. */
bool is_still_open(const SavedFile *file);

/* Copies `fd` to a high descriptor number, which programs are unlikely to use or to close in a
 * loop. */
SavedFile save_file(int fd);

#endif
