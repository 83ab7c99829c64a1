/* Helpers for the whole driver: exit statuses, memory, strings, lists of strings, and files. */
#ifndef DRIVER_UTIL_H
#define DRIVER_UTIL_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum {
    EXIT_FAULT = 1,  /* the allocator failed */
    EXIT_TROUBLE = 2 /* an option, a file or the machine caused an error */
};

enum { NATIVE_BITS = CHAR_BIT * sizeof(void *) };

/* A size or an address in a result. Its size and alignment are the same at both word sizes, so the
 * 32-bit driver can send its structs to the 64-bit driver without conversion. */
typedef uint64_t wide_t __attribute__((aligned(8)));

/* On failure, each of these prints a message and exits. */
void *must_have(void *memory); /* returns `memory`; exits if it is NULL */
void *must_calloc(size_t count, size_t size);
char *must_copy(const char *text); /* NULL stays NULL */
__attribute__((format(printf, 1, 2))) char *must_format(const char *format, ...);
FILE *must_create(const char *path);
void must_close(FILE *file, const char *path);

/* A string that is built by printing to a stream. The struct must not move while it is open. */
typedef struct {
    FILE *out;
    char *bytes;
    size_t length;
} text_t;

FILE *text_open(text_t *text);
char *text_close(text_t *text); /* returns the string, which the caller frees */

/* A list of strings. The list owns them, and `items` ends with NULL. All zeros is an empty list. */
typedef struct {
    char **items;
    size_t count;
} list_t;

void list_add(list_t *list, const char *text);
__attribute__((sentinel)) void list_add_each(list_t *list, ...);
void list_add_list(list_t *list, const list_t *more);
/* Adds `text` without copying it. The list then owns it. */
void list_take(list_t *list, char *text);
void list_add_lines(list_t *list, const char *text); /* skips empty lines */
bool list_has(const list_t *list, const char *text);
bool list_equals(const list_t *a, const list_t *b);
char *list_join(const list_t *list, const char *separator);
char *list_summary(const list_t *list); /* as in: a, b, c and 9 more */
void list_free(list_t *list);

/* The part of a path after its last slash, and the part before it. The caller frees the folder. */
const char *path_name(const char *path);
char *path_folder(const char *path);
char *path_join(const char *folder, const char *name);
bool path_ends(const char *path, const char *extension); /* ignores case */
bool path_is_archive(const char *path);                  /* a zip or a tar, by its name */
bool path_is_folder(const char *path);
bool folder_has(const char *folder, const char *name);
bool same_file(const char *a, const char *b);

/* Adds the names in a folder to `names`, sorted and without hidden files. Returns false, with errno
 * set, if the folder cannot be read. */
bool folder_list(const char *folder, list_t *names);

/* Reads up to `most` bytes of a file and adds a '\0'. The caller frees the result. Returns NULL,
 * with errno set, on failure. If `size` is not NULL, it gets the number of bytes read. */
char *read_file(const char *path, size_t most, size_t *size);
void write_file(const char *path, const void *bytes, size_t size);

static inline size_t smaller_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger_of(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* a - b, or 0 if that would be negative. */
static inline size_t excess_of(size_t a, size_t b)
{
    return a > b ? a - b : 0;
}

/* Returns -1, 0 or 1, for use in a qsort comparison function. */
static inline int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

#endif
