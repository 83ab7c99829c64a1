/* Puts the clues to a fault into words, with the allocator's own lines. */
#ifndef DRIVER_EVIDENCE_H
#define DRIVER_EVIDENCE_H

#include <stdio.h>

#include "driver/run/clues.h"

/* Begins each line with a newline, and ends none. */
void evidence_print(FILE *out, const subject_t *subject, const trace_t *trace,
                    const clues_t *clues);

#endif
