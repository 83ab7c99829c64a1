/* The command line. */
#ifndef DRIVER_OPTIONS_H
#define DRIVER_OPTIONS_H

#include "driver/run/plan.h"
#include "driver/trace/sets.h"

typedef struct {
    trace_set_t traces; /* those that were named */
    const char *folder;
    bool show_table, show_progress, show_libc, skip_team, grade, json;
    const char *map_path;
    const char *shrink_path;
    const char *peers[MAX_PEERS];
    size_t peer_count;
    plan_t plan; /* all but its allocators */
} options_t;

/* Both end the driver with a message if the options are wrong. */
void options_parse(options_t *options, int argc, char **argv);
void options_check_outputs(const options_t *options); /* once the traces are chosen */

#endif
