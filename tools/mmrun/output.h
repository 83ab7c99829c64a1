/* The file that --record names. */
#ifndef MMRUN_OUTPUT_H
#define MMRUN_OUTPUT_H

/* Opens the file for the library and stores it in `settings`, or exits with a message. An existing
 * trace is not changed yet: the library empties it once `command` has started. */
void output_open(const char *path, char *const *command);

/* Removes the file if output_open created it. */
void output_remove_if_new(void);

#endif
