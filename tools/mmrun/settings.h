/* What the mmrun command tells its library, through one environment variable. */
#ifndef MMRUN_SETTINGS_H
#define MMRUN_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* mmrun's own failures, as env(1) and timeout(1) number theirs. */
enum { EXIT_MMRUN_FAILED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* No object may be larger, so this is as good as no limit. */
#define NO_LIMIT ((size_t)PTRDIFF_MAX)

/* A descriptor that the program inherits, and may close or put to another use. */
typedef struct {
    int fd;
    uintmax_t identity; /* of its file; 0 if there is none */
} KeptFile;

typedef struct {
    size_t limit;              /* on the heap and the large blocks together */
    bool leaks;                /* --leaks */
    pid_t pid;                 /* the process that mmrun became */
    KeptFile report;           /* mmrun's standard error */
    KeptFile trace;            /* --record's file */
    char trace_path[PATH_MAX]; /* its absolute path, or empty */
} Settings;

extern Settings settings;

/* Puts the settings in the environment. False, with errno set, if it cannot. */
bool settings_export(void);

/* Takes the settings from the environment, or the defaults if they are not there. */
void settings_import(void);

/* A number that tells the file open at `fd` from others, or 0 if there is none. */
uintmax_t file_identity(int fd);

/* Whether the descriptor still stands for its file. */
bool is_kept(const KeptFile *file);

/* Copies `fd` to a descriptor above those that programs use, or close in a loop. */
KeptFile keep_file(int fd);

#endif
