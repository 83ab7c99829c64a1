#include "makefile.h"

#include <stdlib.h>
#include <string.h>

#include "driver/os/util.h"

enum { MOST_BYTES = 1 << 20 };

static char *read_makefile(const char *folder)
{
    static const char *const NAMES[] = {"GNUmakefile", "makefile", "Makefile"};
    char *text = NULL;
    for (size_t i = 0; text == NULL && i < sizeof NAMES / sizeof *NAMES; i++) {
        char *const path = path_join(folder, NAMES[i]);
        text = read_file(path, MOST_BYTES, NULL);
        free(path);
    }
    return text;
}

static void join_continued_lines(char *text)
{
    for (char *slash = text; (slash = strchr(slash, '\\')) != NULL; slash++) {
        const size_t newline = 1 + (slash[1] == '\r');
        if (slash[newline] == '\n')
            memset(slash, ' ', newline + 1);
    }
}

static size_t name_length(const char *line)
{
    return strcspn(line, " \t:+?=");
}

/* Whether `line` sets anew the variable that `earlier` begins with. */
static bool overrides(const char *line, const char *earlier)
{
    const size_t length = name_length(earlier);
    if (length == 0 || name_length(line) != length || strncmp(line, earlier, length) != 0)
        return false;
    const char *const sign = line + length + strspn(line + length, " \t:");
    char *const name = must_have(strndup(line, length));
    const bool anew = *sign == '=' && strstr(sign, name) == NULL;
    free(name);
    return anew;
}

bool makefile_uses(const char *folder, const char *flag)
{
    char *const text = read_makefile(folder);
    if (text == NULL)
        return false;
    join_continued_lines(text);
    const char *user = NULL;
    for (char *rest = text, *line; (line = strsep(&rest, "\r\n")) != NULL;) {
        line[strcspn(line, "#")] = '\0';
        if (strstr(line, flag) != NULL)
            user = line;
        else if (user != NULL && overrides(line, user))
            user = NULL;
    }
    const bool used = user != NULL;
    free(text);
    return used;
}
