/* What every part of the driver needs: its exit statuses, memory, and output files. */
#ifndef DRIVER_UTIL_H
#define DRIVER_UTIL_H

#include <stddef.h>
#include <stdio.h>

enum {
    EXIT_FAULT = 1,  /* the allocator failed */
    EXIT_TROUBLE = 2 /* an option, a file or the machine did */
};

/* Each of these ends the driver with a message rather than fail. */
void *must_have(void *memory); /* returns its argument, which must not be NULL */
void *must_calloc(size_t count, size_t size);
__attribute__((format(printf, 1, 2))) char *must_format(const char *format, ...);
FILE *must_create(const char *path);
void must_close(FILE *file, const char *path);

static inline size_t smaller_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger_of(size_t a, size_t b)
{
    return a > b ? a : b;
}

#endif
