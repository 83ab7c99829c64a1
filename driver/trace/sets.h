/* Chooses the traces to run. */
#ifndef DRIVER_SETS_H
#define DRIVER_SETS_H

#include "driver/os/serialize.h"

typedef enum { SET_NAMED, SET_DEFAULT, SET_LAB, SET_HANDOUT, SET_EVERY_FILE } set_kind_t;

/* All zeros is an empty one. */
typedef struct {
    list_t paths;
    list_t sources; /* where each can be read, again and again */
    set_kind_t kind;
    char *folder;             /* that the driver chose them from */
    set_kind_t intended_kind; /* a set of which the folder holds most, */
    list_t missing;           /* and the names that it lacks */
    char *searched; /* if this set is a substitute: where the handout's traces were not found */
} trace_set_t;

static inline bool sets_is_gradable(const trace_set_t *set)
{
    return set->missing.count == 0 && set->searched == NULL;
}

/* Adds a file. A pipe can be read only once, so it is copied now. */
void sets_add(trace_set_t *set, const char *path);

/* Each of these ends the driver if it finds no traces. `folder` is the user's choice, or NULL. */
trace_set_t sets_choose(const char *folder);
trace_set_t sets_choose_listed(const char *folder, const char *handout,
                               const char *handout_trace_folder, const list_t *handout_traces);

void sets_serialize(stream_t stream, trace_set_t *set);
void sets_free(trace_set_t *set);

#endif
