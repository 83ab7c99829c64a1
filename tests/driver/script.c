#include "script.h"

#include <string.h>

#include "driver/replay/replay.h"
#include "driver/replay/sandbox.h"

behavior_t habits = {.coalesces = {true, true}, .lowest = SIZE_MAX};
layout_t layout;
waste_t waste;

static const char *lines;

void *sandbox_share(size_t bytes)
{
    return must_calloc(1, bytes);
}

void sandbox_unshare(void *memory, size_t bytes)
{
    (void)bytes;
    free(memory);
}

result_t replay_trace(const trace_t *trace, const plan_t *plan)
{
    (void)trace;
    result_t result = {0};
    placement_t placed = {0};
    for (const char *at = lines; *(at += strcspn(at, "#\n")) == '#'; at = strchr(at, '\n') + 1) {
        char *rest = NULL;
        placed.offset = SIZE_MAX;
        if (at[1] != '\n') {
            placed.offset = strtoul(at + 1, &rest, 10);
            placed.heap_bytes = strtoul(rest, NULL, 10);
        }
        plan->placements[result.placed++] = placed;
    }
    return result;
}

behavior_t *probe_behavior(const trace_t *trace, const plan_t *plan)
{
    (void)trace, (void)plan;
    return memcpy(must_calloc(1, sizeof habits), &habits, sizeof habits);
}

size_t probe_footprint(const behavior_t *behavior, uint32_t request)
{
    (void)behavior;
    return 8 + (larger_of(request, 1) + 7) / 8 * 8;
}

void follow_script(const char *script)
{
    if (layout.trace != NULL)
        layout_free(&layout);
    lines = script;
    layout = layout_find(trace_of(script), &(plan_t){0});
    waste = waste_find(&layout);
}
