/* Allocation sites. Each gets a small number, which is all that its blocks need to hold. */
#ifndef MMRUN_SITES_H
#define MMRUN_SITES_H

#include <stdint.h>

#include "modules.h"

/* Site 0 has no frames. It stands for all that come after the table is full. */
enum { SITE_BITS = 20, MAX_SITES = 1 << SITE_BITS, SITE_FRAMES = 8 };

typedef struct {
    char *frames[SITE_FRAMES];          /* return addresses, innermost first, and then nulls */
    const Module *modules[SITE_FRAMES]; /* of each; NULL for code that is in no file */
} Backtrace;

/* The site that is just this return address. Like the next, it is called without the lock. */
uint32_t site_of_caller(void *caller);

/* The site that is this return address and those above it on the stack. */
uint32_t site_of_stack(void *caller);

const Backtrace *site_backtrace(uint32_t site);

/* One more than the highest site so far. Call it with the lock held. */
uint32_t sites_in_use(void);

#endif
