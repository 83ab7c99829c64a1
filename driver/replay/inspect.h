/* Loads a compiled allocator in a child process before any trace runs, to find out whether it
 * loads, what its team is, and how its checker reports errors. */
#ifndef DRIVER_INSPECT_H
#define DRIVER_INSPECT_H

#include "plan.h"

enum { TEAM_FIELDS = 5, INSPECTED_TEXT = 400 };

#define NO_CHECKER                                                                                 \
    "--check needs an mm_check or mm_checkheap that takes no argument or one integer, and %s has " \
    "none"

typedef struct {
    bool loaded;
    char error[INSPECTED_TEXT]; /* why it could not be loaded */
    bool later;                 /* copied from mdriver_exports */
    bool has_team;
    char team[TEAM_FIELDS][INSPECTED_TEXT]; /* its name, then each member's name and id */
    checker_t checker; /* the checker is called to find this only under --check */
    char check_name[sizeof "mm_checkheap"];
} inspection_t;

/* Also updates the plan's heap_address, checker and check_every to suit the allocator. */
inspection_t inspect_allocator(plan_t *plan);

#endif
