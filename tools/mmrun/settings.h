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

/* All that 32-bit offsets reach; a 32-bit process has room for only a part of that. */
#define LARGEST_HEAP ((size_t)1 << (sizeof(size_t) > 4 ? 32 : 30))

typedef struct {
    size_t limit;          /* the heap's size */
    bool leaks;            /* --leaks */
    pid_t pid;             /* the process that mmrun became */
    int report_fd;         /* a copy of mmrun's standard error */
    uintmax_t report_file; /* that file's identity */
    char trace[PATH_MAX];  /* --record's absolute path, or empty */
} Settings;

extern Settings settings;

/* Puts the settings in the environment. False, with errno set, if it cannot. */
bool settings_export(void);

/* Takes the settings from the environment, or the defaults if they are not there. */
void settings_import(void);

/* A number that tells the file open at `fd` from others, or 0 if there is none. */
uintmax_t file_identity(int fd);

#endif
