/* The file that --record names. */
#ifndef MMRUN_OUTPUT_H
#define MMRUN_OUTPUT_H

/* Opens the file for the library and enters it in the settings, or exits with the reason. An old
 * trace stays as it is: the library empties it once `command` has started. */
void output_open(const char *path, char *const *command);

/* Removes the file, if output_open made it. */
void output_abandon(void);

#endif
