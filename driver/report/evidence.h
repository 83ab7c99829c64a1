/* Puts the clues to a fault into words, with the allocator's own lines. */
#ifndef DRIVER_EVIDENCE_H
#define DRIVER_EVIDENCE_H

#include "driver/evaluate/evaluation.h"

/* Each begins its lines with a newline, and ends none. */

/* The cause in one sentence, its source line, and the steps that led to it: 9 lines at most. The
 * clues must have a cause. */
void evidence_print_cause(FILE *out, const evaluation_t *e, const clues_t *clues);

/* A line on where it failed later, or on why no source line is known; or nothing. */
void evidence_print_end(FILE *out, const evaluation_t *e, const clues_t *clues);

/* Sentences on what made the failure go away, each after a blank. */
void evidence_print_fixes(FILE *out, const clues_t *clues);

#endif
