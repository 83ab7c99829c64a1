/* Describes the course whose rules grade an allocator: our own, or one read from a handout. */
#ifndef DRIVER_COURSE_H
#define DRIVER_COURSE_H

#include "constants.h"
#include "driver/os/serialize.h"

/* Where the labs since 2014 map their heap. */
static const uint64_t LATER_HEAP_ADDRESS = 0x800000000;

typedef enum { GLOBALS_SCALARS, GLOBALS_FEW_BYTES, GLOBALS_ANY } globals_t;

typedef struct {
    char *folder; /* the handout's folder, or NULL for our own course */
    constants_t constants;
    bool scored;        /* it has a score formula; if not, `constants` holds ours */
    list_t traces;      /* the names of its traces; empty if it has no list */
    char *trace_folder; /* its TRACEDIR */
    uint32_t bits;      /* the word size that it builds for, or 0 if either is allowed */
    bool bits_unknown;  /* `bits` is 0 because the driver cannot evaluate its Makefile */
    bool flags_unknown; /* for the same reason, `flags`, `ndebug` or `clang` may be wrong */
    list_t flags;       /* its -O flag, then those that affect the code; empty with no Makefile */
    char *memlib;       /* the text of its memlib.c without blanks, or NULL */
    bool ndebug;        /* it builds with assertions off */
    bool clang;         /* its Makefile names clang */
    bool since_2014;    /* it is a "later" lab: a version from 2014 or after */
    double reference;   /* its reference allocator's requests per second on this CPU, or 0 */
    bool has_team;
    bool needs_team;   /* its driver does not link unless the allocator defines `team` */
    globals_t globals; /* the global variables that its rules allow */
} course_t;

constants_t course_our_constants(void);

/* Reads the handout in `folder`. Returns NULL, or an error message that the caller frees. Call
 * course_free in both cases. The handout's Makefile and driver are never run; only the compiler and
 * print_constants.h are. */
char *course_read(const char *folder, course_t *course);

/* Like course_read if `folder` is a handout. Otherwise, or if `folder` is NULL, gives our
 * course. */
char *course_find(const char *folder, course_t *course);

/* Whether the course is ours, or has a handout from `make handout`. For such a course, the course's
 * conditions are the same as the strict checks. */
static inline bool course_uses_this_driver(const course_t *course)
{
    return course->constants.lab_heap_limit != 0;
}

/* The course's heap limit for this trace, or 0 if the trace is not one of the course's. */
uint64_t course_heap_limit(const course_t *course, const char *path);

/* Names a difference that affects grading, such as "memlib.c". Returns NULL if there is none. */
const char *course_difference(const course_t *a, const course_t *b);

/* Adds a line to `violations` for each rule violation in `object`, which must be unoptimised and
 * have debug information. Returns false if readelf or nm is missing. */
bool course_check_rules(globals_t globals, const char *object, const char *file,
                        list_t *violations);

void course_serialize(stream_t stream, course_t *course);
void course_free(course_t *course);

#endif
