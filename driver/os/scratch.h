/* Manages the driver's temporary folder, under $TMPDIR or /tmp. The folder is removed when the
 * driver ends, even after a crash or a signal. */
#ifndef DRIVER_SCRATCH_H
#define DRIVER_SCRATCH_H

/* Creates the folder if `root` is NULL. Otherwise uses `root`, which another process has
 * created. */
void scratch_open(const char *root);
const char *scratch_root(void);

/* Returns NULL if the folder has free space and allows programs to run, or else an error
 * message. */
const char *scratch_problem(void);

/* Exits with the message from scratch_problem, if there is one. Call this after any failure, so
 * that a problem with the machine is not reported as a bug in the allocator. */
void scratch_exit_on_problem(void);

/* Removes a file, or a folder and all its contents. */
void scratch_remove(const char *path);

/* A new, unique path in the temporary folder that ends in `name`. The caller frees the result. */
char *scratch_path(const char *name);

/* Like scratch_path, but also creates an empty folder at that path. */
char *scratch_folder(const char *name);

#endif
