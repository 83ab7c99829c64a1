/* Watched builds: the allocator compiled again, so that it calls the driver at every access. */
#ifndef DRIVER_HOOKS_H
#define DRIVER_HOOKS_H

#include <stdint.h>

#include "driver/allocator/compile.h"
#include "driver/replay/plan.h"
#include "relay/relay.h"

/* An instruction, as its offset in the library; or 0 for none. */
typedef uint32_t site_t;

typedef enum {
    VARIANT_COUNTED,           /* unoptimised, with hooks at accesses and calls */
    VARIANT_INSTRUMENTED,      /* and at every branch */
    VARIANT_INSTRUMENTED_FAST, /* optimised, and so without hooks at calls */
    VARIANT_UNOPTIMISED,       /* no hooks, as for the next */
    VARIANT_ALIASING,          /* optimised, but with -fno-strict-aliasing */
    VARIANTS
} variant_t;

/* The library, or NULL if it does not compile. A process has one allocator, and builds each once.
 */
const char *hooks_library(build_t *build, variant_t variant);

/* For a job whose plan names such a library. */
void hooks_attach(const plan_t *plan, const hooks_t *hooks);

site_t hooks_site(const void *pc);
site_t hooks_function(const void *function);

/* Whether an address that is not in the heap lies in the library. */
bool hooks_is_global(const void *at);

#endif
