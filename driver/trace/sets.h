/* Chooses the traces to run. */
#ifndef DRIVER_SETS_H
#define DRIVER_SETS_H

#include <stddef.h>

/* A list of trace files, whose paths it owns. All zeros is an empty one. */
typedef struct {
    char **paths;
    size_t count;
} trace_set_t;

void sets_add(trace_set_t *set, const char *path);
void sets_free(trace_set_t *set);

/* Fills an empty set from `folder`, or for NULL from the traces that came with the driver. Returns
 * a description of its choice, for the caller to free, or ends the driver if there are no traces.
 */
char *sets_choose(trace_set_t *set, const char *folder);

#endif
