/* An existing file is replaced only if it is empty, or is a trace that is not an argument of the
 * program. */
#include "output.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/trace/trace.h"
#include "settings.h"

static bool is_new;

static bool is_trace(const char *path)
{
    FILE *const file = fopen(path, "r");
    if (file == NULL)
        return false;
    const likeness_t likeness = trace_likeness(file);
    fclose(file);
    return likeness == LIKE_TRACE || likeness == LIKE_EMPTY_TRACE;
}

static bool is_argument(const struct stat *file, char *const *command)
{
    for (struct stat other; *command != NULL; command++)
        if (stat(*command, &other) == 0 && other.st_dev == file->st_dev &&
            other.st_ino == file->st_ino)
            return true;
    return false;
}

void output_open(const char *path, char *const *command)
{
    struct stat file;
    const bool exists = stat(path, &file) == 0;
    if (exists && !S_ISREG(file.st_mode))
        errx(EXIT_MMRUN_FAILED, "cannot write %s: a trace must be a regular file", path);
    const int fd = open(path, O_RDWR | O_CREAT, DEFFILEMODE);
    if (fd < 0 || realpath(path, settings.trace_path) == NULL)
        err(EXIT_MMRUN_FAILED, "cannot write %s", path);
    is_new = !exists;

    if (exists && file.st_size > 0) {
        if (!is_trace(path))
            errx(EXIT_MMRUN_FAILED, "will not replace %s: it is not a trace; choose another name",
                 path);
        if (is_argument(&file, command))
            errx(EXIT_MMRUN_FAILED,
                 "will not replace %s: it is an argument of the program; choose another name",
                 path);
    }
    settings.trace = save_file(fd);
    if (settings.trace.identity == 0)
        errx(EXIT_MMRUN_FAILED, "cannot write %s: no file descriptor is available", path);
    close(fd);
}

void output_remove_if_new(void)
{
    if (is_new)
        unlink(settings.trace_path);
}
