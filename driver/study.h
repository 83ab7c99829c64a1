/* What --map and --why make of the places where a trace's blocks went. */
#ifndef DRIVER_STUDY_H
#define DRIVER_STUDY_H

#include "driver/report/why.h"
#include "driver/run/verdict.h"

/* The plan's placements are those of the result. `map_path` and `why` may each be NULL. */
void study_trace(const char *path, const trace_t *trace, const plan_t *plan, const result_t *result,
                 const char *map_path, why_t *why);

/* Puts the report of --why into the verdict. */
void study_conclude(const why_t *why, verdict_t *verdict);

#endif
