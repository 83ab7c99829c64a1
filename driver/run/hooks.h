/* Watched builds: the allocator compiled again, so that it calls the driver at every access. */
#ifndef DRIVER_HOOKS_H
#define DRIVER_HOOKS_H

#include <stdint.h>

#include "driver/subject/kit/relay.h"
#include "plan.h"

/* An instruction, as its offset in the library; or 0 for none. */
typedef uint32_t site_t;

typedef enum {
    BUILD_COUNTED,      /* unoptimised, with hooks at accesses and calls */
    BUILD_WATCHED,      /* and at every branch */
    BUILD_WATCHED_FAST, /* optimised, and so without hooks at calls */
    BUILD_UNOPTIMISED,  /* no hooks, as for the next */
    BUILD_ALIASING,     /* optimised, but not on the strength of pointers' types */
    BUILD_KINDS
} build_t;

/* The library, or NULL if it does not compile. A process has one subject, and builds each once. */
const char *hooks_library(const subject_t *subject, build_t build);

/* For a job whose plan names such a library. */
void hooks_attach(const plan_t *plan, const hooks_t *hooks);

site_t hooks_site(const void *pc);
site_t hooks_function(const void *function);

#endif
