/* Parses and checks the command line. */
#ifndef DRIVER_OPTIONS_H
#define DRIVER_OPTIONS_H

#include "driver/os/util.h"

enum { MAX_PEERS = 8 };

/* If an option was not given and has no default, its field is 0 or NULL. */
typedef struct {
    char **argv;
    list_t allocators, traces; /* the paths given on the command line */
    list_t operand_traces;     /* the traces that were given without -f */
    list_t peers;              /* --vs */
    const char *folder, *course, *map_path, *shrink_path, *class_path, *feedback;
    uint32_t bits, check_every, break_line;
    size_t heap_limit;
    double timeout, budget;
    uint32_t reference; /* in Kops */
    bool timeout_given, budget_given, touch, debug, no_fork, rules_only, why, strict;
    bool several; /* there is more than one allocator, or --class was given */
    bool show_table, show_progress, show_libc, skip_team, grade, json, csv;
} options_t;

/* These two print a message and exit if the options are wrong. */
options_t options_parse(int argc, char **argv);
void options_check_outputs(const options_t *options, const list_t *traces);

void options_free(options_t *options);

#endif
