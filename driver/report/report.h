/* What the driver prints for people, and for the course's grading scripts. */
#ifndef DRIVER_REPORT_H
#define DRIVER_REPORT_H

#include "driver/options.h"
#include "driver/run/score.h"

void report_team(void);

/* The tables that the options ask for, and the verdict. */
void report_results(const options_t *options, const outcome_t *outcomes, size_t count,
                    const score_t *score);

/* Keeps one line up to date if standard error is a terminal, and then clears it. */
void report_shrinking(size_t requests, size_t attempts);
void report_shrunk(const char *path, size_t before, size_t after);

#endif
