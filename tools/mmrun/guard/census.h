/* Counts the blocks that are still live when the runtime has freed all that it can. */
#ifndef MMRUN_CENSUS_H
#define MMRUN_CENSUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t bytes;
    size_t blocks;
    uint32_t site;
} Tally;

typedef struct {
    bool runtime_is_freed; /* whether its hooks ran to their end */
    bool is_complete;
    uint32_t site_count;
    Tally tallies[]; /* by site */
} Census;

/* Call it with the lock held. It stops the program if it fails. */
Census *census_take(void);

#endif
