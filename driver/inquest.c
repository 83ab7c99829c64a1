#include "inquest.h"

#include <stdlib.h>
#include <string.h>

#include "driver/report/evidence.h"
#include "driver/report/explain.h"
#include "driver/report/findings.h"
#include "driver/run/diagnose.h"
#include "driver/run/judge.h"
#include "driver/run/sandbox.h"

/* A place with its caller, since many places are small helpers. */
static bool same_place(const callers_t *a, const callers_t *b)
{
    return a->frames[0] != 0 && a->frames[0] == b->frames[0] && a->frames[1] == b->frames[1];
}

static callers_t place_of(const access_t *access)
{
    return access->deed != DEED_NONE ? access->code : (callers_t){{0}};
}

static case_t case_of(size_t number, const result_t *result, const clues_t *clues)
{
    return (case_t){number,
                    result->fault.kind,
                    clues->library,
                    {place_of(&clues->first_wrong.access), place_of(&clues->last.access),
                     clues->header.origin.code}};
}

static bool has_places(const case_t *c)
{
    return (c->places[0].frames[0] | c->places[1].frames[0] | c->places[2].frames[0]) != 0;
}

/* Where no line is known, the kind of fault has to do. */
static const case_t *precedent(const inquest_t *inquest, const case_t *new)
{
    for (const case_t *old = inquest->cases; old < inquest->cases + inquest->count; old++) {
        if (!has_places(new) && old->kind == new->kind)
            return old;
        for (size_t i = 0; i < CASE_PLACES && old->library == new->library; i++)
            if (same_place(&old->places[i], &new->places[i]))
                return old;
    }
    return NULL;
}

/* Runs the trace again to see where its blocks went. */
static void tell_full_heap(FILE *out, const trace_t *trace, plan_t plan)
{
    const size_t bytes = trace->op_count * sizeof(placement_t);
    plan.placements = sandbox_share(bytes);
    plan.allocators.count = 0;
    plan.silent = true;
    const result_t again = judge_run(trace, &plan);
    if (again.at.pass == PASS_FIRST && judge_heap_is_full(&again) && again.placed != 0) {
        layout_t layout = layout_find(trace, &plan, plan.placements, again.placed);
        const waste_t waste = waste_find(&layout);
        findings_print_chief(out, &layout, &waste);
        layout_free(&layout);
    }
    sandbox_unshare(plan.placements, bytes);
}

static char *tell_causes(const trace_t *trace, const plan_t *plan, const result_t *result,
                         const clues_t *clues)
{
    char *text = NULL;
    size_t length = 0;
    FILE *const out = must_have(open_memstream(&text, &length));
    if (judge_heap_is_full(result) && !plan->in_process)
        tell_full_heap(out, trace, *plan);
    evidence_print(out, plan->subject, trace, clues);
    must_close(out, "a message");
    return text;
}

char *inquest_explain(inquest_t *inquest, size_t number, const char *path, const trace_t *trace,
                      const plan_t *plan, const result_t *result)
{
    /* A hang is slow to repeat, so only the first is looked into. */
    const bool known_hang = result->fault.kind == FAULT_HANG &&
                            precedent(inquest, &(case_t){.kind = FAULT_HANG}) != NULL;
    const clues_t clues = known_hang ? (clues_t){.rerun = RERUN_NONE}
                                     : diagnose_fault(trace, plan, result, &inquest->seconds);
    const case_t new = case_of(number, result, &clues);
    const case_t *const old = precedent(inquest, &new);
    char *const causes = old == NULL ? tell_causes(trace, plan, result, &clues) : must_copy("");
    char *const message = explain_fault(number, path, trace, plan, result, causes);
    free(causes);
    if (old == NULL) {
        if (inquest->count < MAX_CASES)
            inquest->cases[inquest->count++] = new;
        return message;
    }
    char *const brief = must_format(
        "%.*s\n    See trace %zu, which fails %s.", (int)strcspn(message, "\n"), message,
        old->trace, has_places(&new) ? "at the same line of the allocator" : "in the same way");
    free(message);
    return brief;
}
