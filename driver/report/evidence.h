/* Explains a fault from the clues that diagnose/ found, and quotes the allocator's source lines. */
#ifndef DRIVER_EVIDENCE_H
#define DRIVER_EVIDENCE_H

#include "driver/evaluate/evaluation.h"

/* These functions print a newline before each line, and none after the last. */

/* The cause in one sentence, its source line, and the steps that led to it: 9 lines at most. The
 * clues must have a cause. */
void evidence_print_cause(FILE *out, const evaluation_t *e, const clues_t *clues);

/* Prints a line that says where the allocator failed later, or why no source line is known. It may
 * print nothing. */
void evidence_print_end(FILE *out, const evaluation_t *e, const clues_t *clues);

/* Prints a sentence about each change that was tried as a fix, with a space before each
 * sentence. */
void evidence_print_fixes(FILE *out, const clues_t *clues);

#endif
