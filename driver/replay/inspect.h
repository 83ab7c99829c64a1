/* A first look at a compiled allocator, from a child process, before any trace runs. */
#ifndef DRIVER_INSPECT_H
#define DRIVER_INSPECT_H

#include "plan.h"

enum { TEAM_FIELDS = 5, INSPECTED_TEXT = 400 };

#define NO_CHECKER                                                                                 \
    "--check needs an mm_check or mm_checkheap that takes no argument or one integer, and %s has " \
    "none"

typedef struct {
    bool loaded;
    char error[INSPECTED_TEXT]; /* why not */
    bool later;                 /* as in its exports */
    bool has_team;
    char team[TEAM_FIELDS][INSPECTED_TEXT]; /* its name, then each member's name and id */
    checker_t checker;                      /* tried only if the plan has a use for it */
    char check_name[sizeof "mm_checkheap"];
} inspection_t;

/* Also fits the plan's heap address and checks to what it finds. */
inspection_t inspect_allocator(plan_t *plan);

#endif
