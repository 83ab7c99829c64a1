/* Prints the notes that come with the results: what was read from a handout, and warnings. */
#ifndef DRIVER_NOTES_H
#define DRIVER_NOTES_H

#include "driver/evaluate/evaluation.h"

/* Both functions print each message only once, even if it applies to several allocators. */
void notes_print_courses(const evaluation_t *all, size_t count);
void notes_print_warnings(const options_t *options, const evaluation_t *all, size_t count);

#endif
