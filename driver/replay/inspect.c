#include "inspect.h"

#include <dlfcn.h>
#include <string.h>

#include "driver/course/course.h"
#include "redzone.h"
#include "replay.h"
#include "sandbox.h"

/* These are globals because a sandbox job cannot take extra arguments. */
static inspection_t *seen;
static const char *library;

/* Courses differ in the number and types of team_t's fields, but each field points to a string. */
static void read_team(const struct mdriver_exports *exports)
{
    const char *fields[TEAM_FIELDS] = {0};
    memcpy(fields, exports->team, smaller_of(exports->team_size, sizeof fields));
    for (size_t i = 0; i < TEAM_FIELDS; i++)
        if (fields[i] != NULL)
            snprintf(seen->team[i], sizeof seen->team[i], "%s", fields[i]);
    seen->has_team = true;
}

static void read_exports(const trace_t *trace, const plan_t *plan, result_t *result)
{
    (void)trace, (void)plan;
    result->at.activity = IN_INIT; /* loading runs its constructors */
    const struct mdriver_exports *const exports = allocators_open(library);
    if (exports == NULL) {
        const char *const error = dlerror();
        const char *const after_path = strstr(error, "mm.so: ");
        snprintf(seen->error, sizeof seen->error, "%s",
                 after_path != NULL ? after_path + strlen("mm.so: ") : error);
        return;
    }
    seen->loaded = true;
    seen->later = exports->later;
    seen->checker = exports->check != NULL ? CHECKER_NONZERO : CHECKER_NONE;
    snprintf(seen->check_name, sizeof seen->check_name, "%s", exports->check_name);
    if (exports->team != NULL)
        read_team(exports);
}

/* A failure of mm_init is ignored here, because running the traces will report it. */
static void try_checker(const trace_t *trace, const plan_t *plan, result_t *result)
{
    const allocator_t *const allocator = &plan->allocators.all[MM];
    (void)trace;
    sandbox_open_heap(plan, result);
    redzone_reset(REDZONE_ON);
    result->at.activity = IN_INIT;
    if (!allocator->init())
        return;
    seen->checker = CHECKER_FAILS_AFTER_INIT;
    result->at.activity = IN_CHECK;
    if (allocators_open(library)->check_has_result)
        seen->checker = allocator->check() ? CHECKER_NONZERO : CHECKER_ZERO;
    else
        seen->checker =
            checker_passes(CHECKER_SILENT, allocator->check) ? CHECKER_SILENT : CHECKER_NONZERO;
}

inspection_t inspect_allocator(plan_t *plan)
{
    const trace_t empty = {0};
    seen = sandbox_share(sizeof *seen);
    snprintf(seen->error, sizeof seen->error,
             "it crashed, exited or hung while it was being loaded");

    library = plan->library;
    plan->library = NULL; /* so that the job loads the library, and can report an error */
    sandbox_run(read_exports, &empty, plan, 0);
    plan->library = library;
    if (seen->later && plan->heap_address == 0)
        plan->heap_address = LATER_HEAP_ADDRESS;
    if (checker_is_usable(seen->checker) && plan->check_every != 0)
        sandbox_run(try_checker, &empty, plan, replay_heap_limit(&empty, plan));
    plan->checker = seen->checker;
    if (!checker_is_usable(seen->checker))
        plan->check_every = 0;

    const inspection_t inspection = *seen;
    sandbox_unshare(seen, sizeof *seen);
    return inspection;
}
