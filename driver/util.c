#include "util.h"

#include <err.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>

void *must_have(void *memory)
{
    if (memory == NULL)
        errx(EXIT_TROUBLE, "out of memory");
    return memory;
}

void *must_calloc(size_t count, size_t size)
{
    return must_have(calloc(count, size));
}

char *must_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must_have(length < 0 ? NULL : text);
}

FILE *must_create(const char *path)
{
    FILE *const file = fopen(path, "w");
    if (file == NULL)
        err(EXIT_TROUBLE, "cannot write %s", path);
    return file;
}

void must_close(FILE *file, const char *path)
{
    const bool failed = ferror(file) != 0;
    if (fclose(file) != 0 || failed)
        err(EXIT_TROUBLE, "cannot write %s", path);
}
