/* Allocation sites. Each site gets a small number, and a block stores only that number. */
#ifndef MMRUN_SITES_H
#define MMRUN_SITES_H

#include <stdint.h>

#include "modules.h"

/* Site 0 has no frames. It is used for every new site once the table is full. */
enum { SITE_BITS = 20, MAX_SITES = 1 << SITE_BITS, SITE_FRAMES = 8 };

typedef struct {
    char *frames[SITE_FRAMES];          /* return addresses, innermost first, and then nulls */
    const Module *modules[SITE_FRAMES]; /* of each frame; NULL if the code is in no loaded file */
} Backtrace;

/* The site for this return address alone. Call it and site_of_stack without the lock. */
uint32_t site_of_caller(void *caller);

/* The site for the backtrace that starts at this return address. */
uint32_t site_of_stack(void *caller);

const Backtrace *site_backtrace(uint32_t site);

/* One more than the highest site so far. Call it with the lock held. */
uint32_t sites_in_use(void);

#endif
