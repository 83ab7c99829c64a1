/* A process has one word size, so 32-bit trials run in the driver's twin: the same program, built
 * with -m32. It gets the driver's own command line, and a file that describes the trial. */
#ifndef DRIVER_TWIN_H
#define DRIVER_TWIN_H

#include "trial.h"

/* Returns false if there is no twin, or if it or the compiler cannot work on this machine. */
bool twin_run(trial_t *trial, trial_mode_t mode, verdict_t *verdict);

/* Makes this very process the twin, for a debugger's sake. It returns only if it cannot. */
void twin_become(trial_t *trial);

/* Whether this process is the twin, with a trial to run. */
bool twin_is_serving(void);

/* Runs it. If the driver awaits the verdict, the twin hands that over and exits. */
verdict_t twin_serve(const options_t *options);

#endif
