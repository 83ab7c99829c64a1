/* The command line. */
#ifndef DRIVER_OPTIONS_H
#define DRIVER_OPTIONS_H

#include "driver/run/plan.h"

typedef struct {
    char **argv;
    list_t allocators, traces; /* those that were named */
    const char *folder;
    const char *course;
    uint32_t bits; /* or 0, to find the size */
    bool show_table, show_progress, show_libc, skip_team, grade, json, csv, debug, timeout_given;
    bool rules_only, why;
    const char *map_path;
    const char *shrink_path;
    const char *peers[MAX_PEERS];
    size_t peer_count;
    plan_t plan; /* what is the same for every allocator */
} options_t;

/* Each ends the driver with a message if the options are wrong. */
void options_parse(options_t *options, int argc, char **argv);
void options_check_folders(const options_t *options);
void options_check_outputs(const options_t *options, const list_t *traces);

void options_free(options_t *options);

#endif
