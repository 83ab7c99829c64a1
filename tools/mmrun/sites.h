/* Allocation sites. Each gets a small number, which is all that its blocks need to hold. */
#ifndef MMRUN_SITES_H
#define MMRUN_SITES_H

#include <stdint.h>

/* Site 0 has no frames. It stands for all that come after the table is full. */
enum { SITE_BITS = 20, MAX_SITES = 1 << SITE_BITS, SITE_FRAMES = 8 };

/* Return addresses, innermost first, and then nulls. */
typedef struct {
    char *frames[SITE_FRAMES];
} Backtrace;

/* The site that is just this return address. Like the next, it is called without the lock. */
uint32_t site_of_caller(void *caller);

/* The site that is this return address and those above it on the stack. */
uint32_t site_of_stack(void *caller);

const Backtrace *site_backtrace(uint32_t site);

#endif
