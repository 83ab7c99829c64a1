/* What is said about an allocator apart from its results: its handout, and warnings. */
#ifndef DRIVER_NOTES_H
#define DRIVER_NOTES_H

#include "driver/evaluate/evaluation.h"

/* Both print a text only once, however many of the allocators it holds for. */
void notes_print_courses(const evaluation_t *all, size_t count);
void notes_print_warnings(const options_t *options, const evaluation_t *all, size_t count);

#endif
