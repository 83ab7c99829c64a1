/* Counts the blocks that are still live when the runtime has freed all that it can. */
#ifndef MMRUN_LEAK_COUNT_H
#define MMRUN_LEAK_COUNT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t bytes;
    size_t blocks;
    uint32_t site;
} Total;

typedef struct {
    bool runtime_is_freed; /* whether the runtime's cleanup hooks finished */
    bool is_complete;
    uint32_t site_count;
    Total totals[]; /* indexed by site */
} LeakCount;

/* Call it with the lock held. It stops the program if it fails. */
LeakCount *leak_count_take(void);

#endif
