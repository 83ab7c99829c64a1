/* Makes instrumented builds: the allocator is compiled again, so that it calls a hook function in
 * the driver at every memory access. */
#ifndef DRIVER_HOOKS_H
#define DRIVER_HOOKS_H

#include <stdint.h>

#include "driver/allocator/compile.h"
#include "driver/replay/plan.h"
#include "relay/relay.h"

/* An instruction, as its offset in the library; or 0 for none. */
typedef uint32_t site_t;

/* A return statement has no hook of its own. With this flag, a site stands for the first one that
 * comes after it in the source. */
enum { SITE_NEXT_RETURN = 1 << 30 };

typedef enum {
    VARIANT_COUNTED,           /* unoptimised, with hooks at accesses and function calls */
    VARIANT_INSTRUMENTED,      /* the same, with hooks at every branch too */
    VARIANT_INSTRUMENTED_FAST, /* optimised, with hooks at accesses and branches only */
    VARIANT_UNOPTIMISED,       /* unoptimised, with no hooks */
    VARIANT_ALIASING,          /* optimised with -fno-strict-aliasing, with no hooks */
    VARIANTS
} variant_t;

/* Returns the path of the variant's library, or NULL if it does not compile. Each variant is built
 * once and cached, so a process can use this for only one allocator. */
const char *hooks_library(build_t *build, variant_t variant);

/* Installs the hooks. Call this inside a job whose plan names an instrumented library. */
void hooks_attach(const plan_t *plan, const hooks_t *hooks);

site_t hooks_site(const void *pc);
site_t hooks_function(const void *function);

/* For an address outside the heap: whether it is in the allocator's library, as a global is. */
bool hooks_is_global(const void *at);

#endif
