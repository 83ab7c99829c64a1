/* The allocator that make links into the driver. tools/compile writes its description, and the
 * 32-bit driver has none. */
#ifndef DRIVER_BUILTIN_H
#define DRIVER_BUILTIN_H

/* Lists have a line for each item. */
typedef struct {
    const char *name, *folder, *text;
    const char *flags;        /* make's, with which to compile it again */
    const char *course_flags; /* those of the code that is linked in; NULL if none is */
    _Bool in_handout;
    const char *violations; /* NULL if the rules could not be checked */
} builtin_t;

extern const builtin_t mdriver_builtin;

#endif
