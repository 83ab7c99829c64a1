/* Evaluates an allocator at the right word size (32-bit or 64-bit). A process has only one word
 * size, so 32-bit runs take place in mdriver-32, which is the same program built with -m32.
 * mdriver-32 gets this driver's command line, and a file that describes its job. */
#ifndef DRIVER_WORD_SIZE_H
#define DRIVER_WORD_SIZE_H

#include "run.h"

/* Completes an evaluation whose source, course and traces are set. */
void word_size_evaluate(const setup_t *setup, evaluation_t *e);

/* Whether this process is mdriver-32, with a job to do. */
bool word_size_has_job(void);

/* Does that job, saves the evaluation for the 64-bit driver, and exits. Under --no-fork it returns
 * the evaluation instead, because mdriver-32 has then replaced the 64-bit driver with exec. */
evaluation_t word_size_do_job(const setup_t *setup);

#endif
