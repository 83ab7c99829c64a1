/* The command line. */
#ifndef DRIVER_OPTIONS_H
#define DRIVER_OPTIONS_H

#include "driver/os/util.h"

enum { MAX_PEERS = 8 };

/* A number is 0, and a text NULL, where the option was not given and has no default. */
typedef struct {
    char **argv;
    list_t allocators, traces; /* those that were named */
    list_t operand_traces;     /* those of the traces that had no -f */
    list_t peers;              /* --vs */
    const char *folder, *course, *map_path, *shrink_path, *class_path, *feedback;
    uint32_t bits, check_every, break_line;
    size_t heap_limit;
    double timeout, budget;
    uint32_t reference; /* in Kops */
    bool timeout_given, touch, debug, no_fork, rules_only, why, strict;
    bool several; /* allocators, or a class of any size */
    bool show_table, show_progress, show_libc, skip_team, grade, json, csv;
} options_t;

/* Each ends the driver with a message if the options are wrong. */
options_t options_parse(int argc, char **argv);
void options_check_outputs(const options_t *options, const list_t *traces);

void options_free(options_t *options);

#endif
