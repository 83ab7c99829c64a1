/* Describes the allocator that make links into the driver. tools/compile writes the description.
 * The 32-bit driver has no built-in allocator. */
#ifndef DRIVER_BUILTIN_H
#define DRIVER_BUILTIN_H

/* The flags and the violations are lists with one item on each line. */
typedef struct {
    const char *name, *folder, *text;
    const char *flags; /* make's flags, for compiling the file again */
    /* The result of compile_course_flags for the linked code; NULL if no code is linked in. */
    const char *course_flags;
    _Bool in_handout;
    const char *violations; /* NULL if the rules could not be checked */
} builtin_t;

extern const builtin_t mdriver_builtin;

#endif
