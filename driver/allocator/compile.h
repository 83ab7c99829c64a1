/* The one way in which an allocator is compiled: for the driver, by make, and for mmrun. */
#ifndef DRIVER_COMPILE_H
#define DRIVER_COMPILE_H

#include "driver/course/course.h"
#include "driver/os/compiler.h"
#include "source.h"

typedef struct {
    const source_t *source;
    const course_t *course;
    compiler_t compiler;

    /* compile_survey fills in the rest. */
    list_t flags;       /* with which the file compiles */
    char *plain_object; /* unoptimised, so that it has all that the text has */
    char *symbols;      /* that object's, as nm -P lists them */
    char *unit;         /* the text and its adapter, as one C file */
    bool is_clang;
} build_t;

/* Finds which version of the lab's headers the file fits, and what it defines. It does that once,
 * and the two functions below call it. Returns NULL, or the compiler's errors for the caller to
 * free. */
char *compile_survey(build_t *build);

/* Makes an object whose entry is mdriver_exports. `flags` come last, and so prevail. `*messages`,
 * for the caller to free, gets the compiler's warnings or its errors. */
bool compile_object(build_t *build, const list_t *flags, const char *object, char **messages);

/* The same as a shared library, whose path it returns for the caller to free; or NULL. */
char *compile_library(build_t *build, const list_t *flags, char **messages);

/* Links an object, and another unless that is NULL. Returns as compile_library does. */
char *compile_link(const build_t *build, const char *object, const char *other);

/* As compile_library, and from the one compilation a second library that holds the handout's
 * memlib.c too. That is left alone, or NULL, if there is no memlib.c that builds. */
char *compile_for_course(build_t *build, const list_t *flags, char **messages, char **with_memlib);

/* All that the course changes in a build, as one text for the caller to free. */
char *compile_course_flags(const course_t *course);

void compile_free(build_t *build);

#endif
