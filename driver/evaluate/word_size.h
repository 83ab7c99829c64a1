/* Evaluates an allocator at the right word size. A process has only one, so 32-bit runs take place
 * in mdriver-32: the same program, built with -m32. It gets this driver's own command line, and a
 * file that describes its job. */
#ifndef DRIVER_WORD_SIZE_H
#define DRIVER_WORD_SIZE_H

#include "run.h"

/* Completes an evaluation that has its source, its course and its traces. */
void word_size_evaluate(const setup_t *setup, evaluation_t *e);

/* Whether this process is mdriver-32, with a job to do. */
bool word_size_has_job(void);

/* Does it, hands the evaluation over and exits. Under --no-fork it returns the evaluation instead,
 * since it has then taken the other driver's place. */
evaluation_t word_size_do_job(const setup_t *setup);

#endif
