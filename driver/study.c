#include "study.h"

#include "driver/host/output.h"
#include "driver/report/map.h"

static void add_to_why(why_t *why, const char *path, plan_t plan, const result_t *result,
                       const layout_t *layout, const waste_t *waste)
{
    plan.library = hooks_library(plan.subject, BUILD_COUNTED);
    profile_t profile = {.complete = false};
    if (plan.library != NULL)
        profile = profile_run(layout->trace, &plan, result->heap_limit);
    why_add(why, path, layout, waste, &profile, plan.library);
}

void study_trace(const char *path, const trace_t *trace, const plan_t *plan, const result_t *result,
                 const char *map_path, why_t *why)
{
    const bool explained = why != NULL && result->fault.kind == FAULT_NONE;
    if (map_path == NULL && !explained)
        return;
    plan_t unhurried = *plan;
    unhurried.deadline = 0;
    layout_t layout = layout_find(trace, &unhurried, plan->placements, result->placed);
    const waste_t waste = waste_find(&layout);
    if (map_path != NULL) {
        const output_t svg = output_open(map_path);
        map_draw(svg.file, path_name(path), &layout, &waste);
        output_close(svg);
    }
    if (explained)
        add_to_why(why, path, unhurried, result, &layout, &waste);
    layout_free(&layout);
}

static char *text_of(void (*print)(FILE *, const why_t *), const why_t *why)
{
    char *text = NULL;
    size_t length = 0;
    FILE *const out = must_have(open_memstream(&text, &length));
    print(out, why);
    must_close(out, "a report");
    return text;
}

void study_conclude(const why_t *why, verdict_t *verdict)
{
    verdict->appendix = text_of(why_print, why);
    verdict->findings = text_of(why_print_json, why);
}
