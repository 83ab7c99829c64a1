/* Chooses the traces to run. */
#ifndef DRIVER_SETS_H
#define DRIVER_SETS_H

#include "driver/host/wire.h"

/* All zeros is an empty one. */
typedef struct {
    list_t paths;
    list_t sources;    /* where each can be read, again and again */
    char *description; /* of a set that the driver chose */
    char *warning;     /* if it is not the set that was meant, and so earns no grade */
    bool stand_in;     /* it has nothing to do with the handout's list */
} trace_set_t;

/* Adds a file. A pipe can be read only once, so it is copied now. */
void sets_add(trace_set_t *set, const char *path);

/* Each of these ends the driver if it finds no traces. `folder` is the user's choice, or NULL. */
trace_set_t sets_choose(const char *folder);
trace_set_t sets_choose_listed(const char *folder, const char *handout, const char *its_folder,
                               const list_t *its_list);

void sets_wire(wire_t wire, trace_set_t *set);
void sets_free(trace_set_t *set);

#endif
