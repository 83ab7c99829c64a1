/* Prints the text report for one allocator, for people and for the course's grading scripts. */
#ifndef DRIVER_TEXT_H
#define DRIVER_TEXT_H

#include "driver/evaluate/evaluation.h"

void text_print(const options_t *options, const evaluation_t *e);

/* For --rules. */
void text_print_rules(const evaluation_t *e);

#endif
