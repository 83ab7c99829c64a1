/* The allocator under test: where its text is, which course it belongs to, and how it compiles. */
#ifndef DRIVER_SUBJECT_H
#define DRIVER_SUBJECT_H

#include "course.h"

typedef struct {
    char *name;    /* as the user gave it */
    char *file;    /* its C file, as messages and debug information call that */
    char *source;  /* where that file's text can be read */
    char *beside;  /* the folder of its own headers, or NULL */
    list_t flags;  /* for the compiler, beyond the course's */
    char *command; /* the arguments, each after a space, that ask the driver for this very build */
    bool builtin;
    course_t course;
} subject_t;

/* Whether a command's operand names an allocator, and not a trace. */
bool subject_is_operand(const char *operand);

/* Fills in all but the course and the command, for an operand or, given NULL, for the allocator
 * that make built in. Returns NULL, or the reason why not for the caller to free. */
char *subject_find(const char *operand, subject_t *subject);

/* Whether the built-in allocator's file now holds another text. */
bool subject_is_stale(const subject_t *subject);

/* If the file is for a lab that has no sbrk heap, a sentence that says so; else NULL. */
char *subject_foreign(const subject_t *subject);

void subject_wire(wire_t wire, subject_t *subject);
void subject_free(subject_t *subject);

#endif
