/* Puts the clues to a fault into words, with the allocator's own lines. */
#ifndef DRIVER_EVIDENCE_H
#define DRIVER_EVIDENCE_H

#include "driver/evaluate/evaluation.h"

/* Begins each line with a newline, and ends none. */
void evidence_print(FILE *out, const evaluation_t *e, const clues_t *clues);

#endif
