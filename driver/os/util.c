#include "util.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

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

char *must_copy(const char *text)
{
    return text != NULL ? must_have(strdup(text)) : NULL;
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

FILE *text_open(text_t *text)
{
    return text->out = must_have(open_memstream(&text->bytes, &text->length));
}

char *text_close(text_t *text)
{
    must_close(text->out, "a message");
    return text->bytes;
}

/* ---- Lists ---- */

void list_take(list_t *list, char *text)
{
    list->items = must_have(realloc(list->items, (list->count + 2) * sizeof *list->items));
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void list_add(list_t *list, const char *text)
{
    list_take(list, must_copy(text));
}

void list_add_each(list_t *list, ...)
{
    va_list texts;
    va_start(texts, list);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it overlooks va_start
    for (const char *text; (text = va_arg(texts, const char *)) != NULL;)
        list_add(list, text);
    va_end(texts);
}

void list_add_list(list_t *list, const list_t *more)
{
    for (size_t i = 0; i < more->count; i++)
        list_add(list, more->items[i]);
}

void list_add_lines(list_t *list, const char *text)
{
    while (*(text += strspn(text, "\r\n")) != '\0') {
        const size_t length = strcspn(text, "\r\n");
        list_take(list, must_have(strndup(text, length)));
        text += length;
    }
}

bool list_has(const list_t *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

bool list_equals(const list_t *a, const list_t *b)
{
    for (size_t i = 0; i < a->count && a->count == b->count; i++)
        if (strcmp(a->items[i], b->items[i]) != 0)
            return false;
    return a->count == b->count;
}

char *list_join(const list_t *list, const char *separator)
{
    text_t text;
    FILE *const out = text_open(&text);
    for (size_t i = 0; i < list->count; i++)
        fprintf(out, "%s%s", i != 0 ? separator : "", list->items[i]);
    return text_close(&text);
}

char *list_summary(const list_t *list)
{
    enum { MAX_SHOWN = 8 };
    const list_t shown = {list->items, smaller_of(list->count, MAX_SHOWN)};
    char *const start = list_join(&shown, ", ");
    if (list->count == shown.count)
        return start;
    char *const text = must_format("%s and %zu more", start, list->count - shown.count);
    free(start);
    return text;
}

void list_free(list_t *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (list_t){0};
}

/* ---- Files ---- */

const char *path_name(const char *path)
{
    const char *const slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

char *path_folder(const char *path)
{
    const size_t length = (size_t)(path_name(path) - path);
    return length == 0 ? must_copy(".") : must_have(strndup(path, larger_of(length - 1, 1)));
}

char *path_join(const char *folder, const char *name)
{
    const size_t length = strlen(folder);
    if (length == 0 || name[0] == '/' || strcmp(folder, ".") == 0)
        return must_copy(name);
    return must_format("%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", name);
}

bool path_ends(const char *path, const char *extension)
{
    const char *const dot = strrchr(path_name(path), '.');
    return dot != NULL && strcasecmp(dot, extension) == 0;
}

bool path_is_archive(const char *path)
{
    static const char *const ENDS[] = {".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz"};
    for (size_t i = 0; i < sizeof ENDS / sizeof *ENDS; i++)
        if (path_ends(path, ENDS[i]))
            return true;
    return false;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_has(const char *folder, const char *name)
{
    char *const path = path_join(folder, name);
    const bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

bool same_file(const char *a, const char *b)
{
    struct stat x;
    struct stat y;
    if (a == NULL || b == NULL)
        return false;
    return strcmp(a, b) == 0 ||
           (stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino);
}

bool folder_list(const char *folder, list_t *names)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.' && strcmp(entries[i]->d_name, "__MACOSX") != 0)
            list_add(names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return count >= 0;
}

char *read_file(const char *path, size_t most, size_t *size)
{
    FILE *const file = fopen(path, "r");
    if (file == NULL)
        return NULL;
    char *const text = must_have(malloc(most + 1));
    const size_t length = fread(text, 1, most, file);
    const int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error != 0) {
        free(text);
        errno = error;
        return NULL;
    }
    text[length] = '\0';
    if (size != NULL)
        *size = length;
    return must_have(realloc(text, length + 1));
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *const file = must_create(path);
    fwrite(bytes, 1, size, file);
    must_close(file, path);
}
