/* The run's own temporary folder, under $TMPDIR or /tmp. It goes when the driver does, even if
 * that is by a crash or a signal. */
#ifndef DRIVER_SCRATCH_H
#define DRIVER_SCRATCH_H

/* Makes the folder; or, given the root of another process of this run, shares that. */
void scratch_open(const char *root);
const char *scratch_root(void);

/* NULL if the folder has room and lets programs run; else a sentence that says what is wrong. */
const char *scratch_problem(void);

/* A path in it that no process has had, ending in `name`, for the caller to free. */
char *scratch_path(const char *name);

/* The same, made as an empty folder. */
char *scratch_folder(const char *name);

#endif
