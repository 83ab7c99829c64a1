/* Access to mm.c's state, for tests. Only set_globals changes it. subject.h has the definitions. */
#ifndef TESTS_MM_INSPECT_H
#define TESTS_MM_INSPECT_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *use; /* as mm_dump says it: "free", "run", "wilderness" and so on; or "group" */
    const char *start;
    size_t size; /* with its header */
} block_info_t;

/* The block, or the wilderness, that an address lies in. */
block_info_t block_at(const void *address);

/* The lowest block that has this use. If there is none, its start is NULL and its size 0. */
block_info_t first_block(const char *use);

/* Each of mm.c's variables but `heap`, with pointers as offsets. */
enum { GLOBALS = 15 };
typedef struct {
    uint64_t values[GLOBALS];
} globals_t;

globals_t copy_globals(void);
void set_globals(const globals_t *globals);

#endif
