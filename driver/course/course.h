/* The course that an allocator is judged by: ours, or the one that a handout describes. */
#ifndef DRIVER_COURSE_H
#define DRIVER_COURSE_H

#include "constants.h"
#include "driver/os/serialize.h"

/* Where the labs since 2014 map their heap. */
static const uint64_t LATER_HEAP_ADDRESS = 0x800000000;

typedef enum { GLOBALS_SCALARS, GLOBALS_FEW_BYTES, GLOBALS_ANY } globals_t;

typedef struct {
    char *folder; /* the handout's, or NULL for our own course */
    constants_t constants;
    bool scored;        /* it has a formula; if not, the constants hold ours */
    list_t traces;      /* the names of its own; empty if it has no list */
    char *trace_folder; /* where it says that they are */
    uint32_t bits;      /* the word size that it builds for, or 0 if either may do */
    list_t flags;       /* its -O, and any -std; empty if it has no Makefile */
    char *memlib;       /* the text of its memlib.c without blanks, or NULL */
    bool ndebug;        /* it builds with assertions off */
    bool clang;         /* it builds with clang, or has no Makefile to say */
    bool later;         /* its driver is of the kind that the labs since 2014 have */
    double reference;   /* its reference allocator's requests a second on this processor, or 0 */
    bool has_team;
    bool needs_team;   /* its driver cannot be linked without one */
    globals_t globals; /* what its rules allow */
} course_t;

constants_t course_our_constants(void);

/* Returns NULL, or for the caller to free the reason why the handout cannot be used. It runs only
 * the compiler and a program of ours. Free the course in either case. */
char *course_read(const char *folder, course_t *course);

/* The same for the course of a file that lies in this folder, which may be NULL. */
char *course_find(const char *folder, course_t *course);

/* Whether it is ours, or one whose handout `make handout` wrote. Our conditions are then its own.
 */
static inline bool course_uses_this_driver(const course_t *course)
{
    return course->constants.lab_heap_limit != 0;
}

/* Its limit for this trace, or 0 if that is none of its own. */
uint64_t course_heap_limit(const course_t *course, const char *path);

/* What would make the two grade differently, as in "memlib.c"; or NULL. */
const char *course_difference(const course_t *a, const course_t *b);

/* Adds a line for each breach of the course's rules in an unoptimised object with debug
 * information. Returns false if the tools that read it are missing. */
bool course_check_rules(const course_t *course, const char *object, const char *file,
                        list_t *violations);

void course_serialize(stream_t stream, course_t *course);
void course_free(course_t *course);

#endif
