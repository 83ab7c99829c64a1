/* Compiles an allocator. The driver and make (also when it builds for mmrun) both use this code, so
 * a file is always compiled in the same way. */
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
    list_t flags;       /* flags with which the file compiles */
    char *plain_object; /* an unoptimised object file, so no function or variable is removed */
    char *symbols;      /* the symbols of plain_object, as nm -P lists them */
    char *unit;         /* the path of a C file that includes the source and the adapter */
    int version;        /* of the lab's headers, from compat/lone/versions.h */
    bool is_clang;
} build_t;

/* Makes the build use clang if that is installed, and returns whether it is. */
bool compile_use_clang(build_t *build);

/* Whether a file for which gcc gave these errors should be compiled again with clang. */
bool compile_should_try_clang(const course_t *course, const char *errors);

/* Finds the version of the lab's headers with which the file compiles, and the symbols that it
 * defines. After a success, further calls do nothing. compile_object and compile_library call this
 * themselves. Returns NULL, or the compiler's errors, which the caller frees. */
char *compile_survey(build_t *build);

/* Compiles an object file that defines mdriver_exports. `flags` come last, so they override other
 * flags. `*messages` gets the compiler's warnings or errors, and the caller frees it. */
bool compile_object(build_t *build, const list_t *flags, const char *object, char **messages);

/* Like compile_object, but makes a shared library. Returns its path, which the caller frees, or
 * NULL on failure. */
char *compile_library(build_t *build, const list_t *flags, char **messages);

/* Links `object`, and `other` unless it is NULL, into a shared library. Returns its path or
 * NULL. */
char *compile_link(const build_t *build, const char *object, const char *other);

/* Like compile_library, but also links a second library that includes the handout's memlib.c, and
 * stores its path in `*with_memlib`. If memlib.c does not build, that is NULL. If memlib.c is
 * missing or the allocator does not compile, `*with_memlib` is not changed. */
char *compile_for_course(build_t *build, const list_t *flags, char **messages, char **with_memlib);

/* course_check_rules for a file on which compile_survey has succeeded. */
bool compile_check_rules(const build_t *build, list_t *violations);

/* All the compiler flags that depend on the course, as one string that the caller frees. */
char *compile_course_flags(const course_t *course);

void compile_free(build_t *build);

#endif
