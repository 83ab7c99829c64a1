/* In the environment, the settings are seven numbers, a colon, and the trace's path. */
#include "settings.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>

static const char VARIABLE[] = "MMRUN_SETTINGS";

Settings settings;

bool settings_export(void)
{
    char text[2 * PATH_MAX];
    snprintf(text, sizeof text, "%zu %d %d %d %ju %d %ju:%s", settings.limit, settings.leaks,
             settings.pid, settings.report.fd, settings.report.identity, settings.trace.fd,
             settings.trace.identity, settings.trace_path);
    return setenv(VARIABLE, text, true) == 0;
}

/* Avoids scanf, whose code would add to the resident size of every program. */
void settings_import(void)
{
    enum { DECIMAL = 10 };
    char *text = getenv(VARIABLE);
    settings.limit = NO_LIMIT;
    if (text == NULL)
        return;
    settings.limit = (size_t)strtoumax(text, &text, DECIMAL);
    settings.leaks = strtoimax(text, &text, DECIMAL) != 0;
    settings.pid = (pid_t)strtoimax(text, &text, DECIMAL);
    settings.report.fd = (int)strtoimax(text, &text, DECIMAL);
    settings.report.identity = strtoumax(text, &text, DECIMAL);
    settings.trace.fd = (int)strtoimax(text, &text, DECIMAL);
    settings.trace.identity = strtoumax(text, &text, DECIMAL);
    if (*text == ':')
        memcpy(settings.trace_path, text + 1, strnlen(text + 1, PATH_MAX - 1));
}

uintmax_t file_identity(int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 ? (uintmax_t)file.st_dev << 32 ^ file.st_ino : 0;
}

bool is_still_open(const SavedFile *file)
{
    return file->identity != 0 && file_identity(file->fd) == file->identity;
}

SavedFile save_file(int fd)
{
    enum { USUAL_LIMIT = 1024, SAVED_FILES = 2 };
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    const int copy = fcntl(fd, F_DUPFD, (int)MIN(USUAL_LIMIT, files.rlim_max - SAVED_FILES));
    setrlimit(RLIMIT_NOFILE, &files);
    return (SavedFile){copy, file_identity(copy)};
}
