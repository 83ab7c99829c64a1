#include "verdict.h"

#include <stdlib.h>

score_t verdict_score(const verdict_t *verdict)
{
    return score_outcomes(&verdict->constants, verdict->outcomes, verdict->count);
}

status_t verdict_status(const verdict_t *verdict)
{
    if (verdict->bits == 0)
        return STATUS_NOT_BUILT;
    return verdict_error(verdict) != NULL ? STATUS_FAILED : STATUS_PASSED;
}

const char *verdict_error(const verdict_t *verdict)
{
    for (size_t i = 0; i < verdict->count; i++)
        if (verdict->outcomes[i].error != NULL && verdict->outcomes[i].kind != OUTCOME_SKIPPED)
            return verdict->outcomes[i].error;
    return verdict->error;
}

static void wire_outcome(wire_t wire, outcome_t *outcome)
{
    wire_text(wire, &outcome->path);
    WIRE(wire, outcome->kind);
    wire_text(wire, &outcome->error);
    WIRE(wire, outcome->weight);
    wire_size(wire, &outcome->requests);
    WIRE(wire, outcome->peak_bytes);
    wire_size(wire, &outcome->heap_bytes);
    WIRE(wire, outcome->seconds);
}

static void wire_verdict(wire_t wire, verdict_t *verdict)
{
    wire_text(wire, &verdict->name);
    wire_text(wire, &verdict->file);
    WIRE(wire, verdict->builtin);
    wire_text(wire, &verdict->error);
    WIRE(wire, verdict->trouble);
    WIRE(wire, verdict->bits);
    wire_text(wire, &verdict->course);
    WIRE(wire, verdict->constants);
    WIRE(wire, verdict->gradable);
    WIRE(wire, verdict->rules_checked);
    wire_list(wire, &verdict->breaches);
    wire_size(wire, &verdict->timed);
    wire_size(wire, &verdict->count);
    if (!wire.writing)
        verdict->outcomes = must_calloc(verdict->count + 1, sizeof *verdict->outcomes);
    for (size_t i = 0; i < verdict->count; i++)
        wire_outcome(wire, &verdict->outcomes[i]);
    wire_text(wire, &verdict->appendix);
    wire_text(wire, &verdict->findings);
    wire_close(wire);
}

void verdict_save(const char *path, verdict_t *verdict)
{
    wire_verdict(wire_open(path, true), verdict);
}

verdict_t verdict_load(const char *path)
{
    verdict_t verdict = {0};
    wire_verdict(wire_open(path, false), &verdict);
    return verdict;
}

void verdict_free(verdict_t *verdict)
{
    for (size_t i = 0; i < verdict->count; i++) {
        free(verdict->outcomes[i].path);
        free(verdict->outcomes[i].error);
    }
    free(verdict->outcomes);
    free(verdict->name);
    free(verdict->file);
    free(verdict->error);
    free(verdict->course);
    list_free(&verdict->breaches);
    free(verdict->appendix);
    free(verdict->findings);
    *verdict = (verdict_t){0};
}
