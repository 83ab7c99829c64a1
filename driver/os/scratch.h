/* The run's own temporary folder, under $TMPDIR or /tmp. It goes when the driver does, even if
 * that is by a crash or a signal. */
#ifndef DRIVER_SCRATCH_H
#define DRIVER_SCRATCH_H

/* Makes the folder; or, given one that another process of this run has made, uses that. */
void scratch_open(const char *root);
const char *scratch_root(void);

/* NULL if the folder has room and lets programs run; else a sentence that says what is wrong. */
const char *scratch_problem(void);

/* Ends the driver with that sentence, if there is one. Call it after anything that fails, so that
 * no allocator is blamed for the machine. */
void scratch_exit_on_problem(void);

/* Removes a file or a folder in it. */
void scratch_remove(const char *path);

/* A path in it that no process has had, ending in `name`, for the caller to free. */
char *scratch_path(const char *name);

/* The same, made as an empty folder. */
char *scratch_folder(const char *name);

#endif
