/* What the driver prints about one allocator, for people and for the course's grading scripts. */
#ifndef DRIVER_REPORT_H
#define DRIVER_REPORT_H

#include "driver/options.h"
#include "driver/run/inspect.h"
#include "driver/run/shrink.h"
#include "driver/run/verdict.h"

/* Returns standard output, for a JSON or CSV document alone. Whatever the driver or an allocator
 * prints from now on goes to standard error, until the release. */
FILE *report_claim_stdout(void);
void report_release_stdout(void);

/* Says what is taken from the subject's handout, for the caller to print and free; or NULL. */
char *report_course(const subject_t *subject);

void report_team(const inspection_t *seen, bool required);

/* The tables that the options ask for, and the score. */
void report_verdict(const options_t *options, const verdict_t *verdict);

/* These keep one line up to date if standard error is a terminal, and then clear it. */
void report_progress(size_t done, size_t count, const char *next);
void report_shrinking(size_t requests, size_t attempts);
void report_shrunk(const char *path, size_t before, shrunk_t shrunk);

/* "passed", "failed" or "not built". */
const char *report_status(const verdict_t *verdict);

/* The length of the first line of its error, which goes in `*text`. */
int report_headline(const verdict_t *verdict, const char **text);

#endif
