/* Chooses the traces to run. */
#ifndef DRIVER_SETS_H
#define DRIVER_SETS_H

#include "driver/os/serialize.h"

typedef enum { SET_NAMED, SET_DEFAULT, SET_LAB, SET_HANDOUT, SET_EVERY_FILE } set_kind_t;

/* The traces to run. All zeros is an empty set. */
typedef struct {
    list_t paths;
    list_t sources; /* for each path, a file that can be read more than once */
    set_kind_t kind;
    char *folder;             /* the folder that the driver chose them from */
    set_kind_t intended_kind; /* the known set that is mostly or fully in that folder */
    list_t missing;           /* the traces of that set that are not in the folder */
    /* NULL, unless these traces replace a handout's missing traces; then it is the folder that was
     * searched for them. */
    char *searched;
} trace_set_t;

/* Whether these traces replace those that were wanted but not found. */
static inline bool sets_is_substitute(const trace_set_t *set)
{
    return set->searched != NULL;
}

static inline bool sets_is_gradable(const trace_set_t *set)
{
    return set->missing.count == 0 && !sets_is_substitute(set);
}

/* Adds a file. A pipe can be read only once, so it is copied now. */
void sets_add(trace_set_t *set, const char *path);

/* Choose the traces without a handout, and with one. `folder` is the argument of -t, or NULL. Both
 * exit if they find no traces. */
trace_set_t sets_choose(const char *folder);
trace_set_t sets_choose_listed(const char *folder, const char *handout,
                               const char *handout_trace_folder, const list_t *handout_traces);

void sets_serialize(stream_t stream, trace_set_t *set);
void sets_free(trace_set_t *set);

#endif
