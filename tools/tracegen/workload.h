/* Seeded synthetic workloads, for traces, tests and measurements. */
#ifndef TOOLS_TRACEGEN_WORKLOAD_H
#define TOOLS_TRACEGEN_WORKLOAD_H

#include <stddef.h>
#include <stdint.h>

typedef struct generator generator_t;

typedef struct {
    const char *name;
    void (*run)(generator_t *);
    const char *description;
} pattern_t;

/* All patterns, followed by an entry whose name is NULL. */
extern const pattern_t patterns[];

typedef struct {
    const pattern_t *pattern;
    uint32_t count, small, large; /* the pattern's description says how it uses these */
    uint32_t seed;
} workload_t;

typedef struct {
    uint32_t ids;
    uint64_t requests, peak_bytes;
} totals_t;

/* Takes one request: a malloc if `old_size` is 0, a free if `size` is 0, and else a realloc. */
typedef void request_sink_t(uint32_t id, uint64_t old_size, uint64_t size);

/* The pattern with this name, or NULL. */
const pattern_t *find_pattern(const char *name);

/* Reads PATTERN COUNT SMALL LARGE SEED from a command line, or prints the usage and exits. */
workload_t parse_workload(int argc, char **argv);

/* Every id in a workload is below this number. */
size_t most_ids(workload_t load);

/* Sends a workload's requests to `sink`, which may be NULL. The last ones free all live blocks. */
totals_t run_workload(workload_t load, request_sink_t *sink);

#endif
