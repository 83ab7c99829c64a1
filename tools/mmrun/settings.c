/* The settings' form in the environment: five numbers, a colon, and the trace's path. */
#include "settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char VARIABLE[] = "MMRUN_SETTINGS";

Settings settings;

bool settings_export(void)
{
    char text[2 * PATH_MAX];
    snprintf(text, sizeof text, "%zu %d %d %d %ju:%s", settings.limit, settings.leaks, settings.pid,
             settings.report_fd, settings.report_file, settings.trace);
    return setenv(VARIABLE, text, true) == 0;
}

void settings_import(void)
{
    const char *const text = getenv(VARIABLE);
    int leaks = 0;
    int path = 0;
    settings.limit = LARGEST_HEAP;
    if (text != NULL)
        sscanf(text, "%zu %d %d %d %ju:%n", &settings.limit, &leaks, &settings.pid,
               &settings.report_fd, &settings.report_file, &path);
    settings.leaks = leaks != 0;
    if (path != 0)
        snprintf(settings.trace, sizeof settings.trace, "%s", text + path);
}

uintmax_t file_identity(int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 ? (uintmax_t)file.st_dev << 32 ^ file.st_ino : 0;
}
