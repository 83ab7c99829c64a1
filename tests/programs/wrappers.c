/* A library to preload. It wraps popen and the functions that map memory, and allocates to log each
 * call. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Logs the call, and stores the wrapped function in `*function`. */
static void enter(const char *name, void *function)
{
    char *const copy = strdup(name);
    fprintf(stderr, "%s\n", copy);
    free(copy);
    void *const address = dlsym(RTLD_NEXT, name);
    memcpy(function, &address, sizeof address);
}

void *mmap(void *start, size_t length, int access, int flags, int fd, off_t offset)
{
    __typeof__(mmap) *next = NULL;
    enter("mmap", &next);
    return next(start, length, access, flags, fd, offset);
}

void *mremap(void *start, size_t old_length, size_t length, int flags, ...)
{
    __typeof__(mremap) *next = NULL;
    enter("mremap", &next);
    return next(start, old_length, length, flags);
}

FILE *popen(const char *command, const char *mode)
{
    __typeof__(popen) *next = NULL;
    enter("popen", &next);
    return next(command, mode);
}

int munmap(void *start, size_t length)
{
    __typeof__(munmap) *next = NULL;
    enter("munmap", &next);
    return next(start, length);
}

int madvise(void *start, size_t length, int advice)
{
    __typeof__(madvise) *next = NULL;
    enter("madvise", &next);
    return next(start, length, advice);
}
