/* Only an empty file or a trace may be replaced, and not one that the program is given. */
#include "output.h"

#include <err.h>
#include <fcntl.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "settings.h"

static bool is_new;

static bool matches(const char *text, const char *pattern)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        errx(EXIT_MMRUN_FAILED, "out of memory");
    const bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

#define BYTE_ORDER_MARK "(\xEF\xBB\xBF)?"
#define LINE_END "[ \t]*(#[^\r\n]*)?[\r\n]"
#define NUMBER "[ \t]*[0-9]+"
#define REQUEST "[ \t]*[arfw][ \t]+-?[0-9]+([ \t]+[0-9]+)?"

/* Judges by the whole lines at the file's start. The second pattern is a recording of no calls. */
static bool is_trace(int fd)
{
    char text[4096 + 1];
    const ssize_t got = pread(fd, text, sizeof text - 1, 0);
    if (got <= 0 || memchr(text, '\0', (size_t)got) != NULL)
        return false;
    size_t length = (size_t)got;
    if (length < sizeof text - 1)
        text[length++] = '\n';
    while (length > 0 && text[length - 1] != '\n' && text[length - 1] != '\r')
        length--;
    text[length] = '\0';
    return matches(text, "^" BYTE_ORDER_MARK "((" NUMBER ")?" LINE_END ")*" REQUEST LINE_END
                         "((" REQUEST ")?" LINE_END ")*$") ||
           matches(text, "^[0-9]+ *\n0 +\n0 +\n1\n+$");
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
        if (!is_trace(fd))
            errx(EXIT_MMRUN_FAILED, "will not replace %s: it is not a trace", path);
        if (is_argument(&file, command))
            errx(EXIT_MMRUN_FAILED, "will not replace %s: it is an argument of the program", path);
    }
    settings.trace = keep_file(fd);
    if (settings.trace.identity == 0)
        errx(EXIT_MMRUN_FAILED, "cannot write %s: no descriptor is free", path);
    close(fd);
}

void output_abandon(void)
{
    if (is_new)
        unlink(settings.trace_path);
}
