/* Splits a text file into lines of words, leaving out comments and blank lines. */
#ifndef DRIVER_LINES_H
#define DRIVER_LINES_H

#include <stdio.h>

#include "remark.h"

enum {
    MAX_LINES = 100 * 1000 * 1000,
    MAX_LINE_LENGTH = 4096,
    MAX_WORDS = 4, /* one more than any line of a trace has */
};

typedef struct {
    FILE *file;
    remark_t *remark;
    bool refused;
    uint32_t number;
    size_t word_count;
    const char *words[MAX_WORDS];
    char text[MAX_LINE_LENGTH + 1];
} lines_t;

/* Moves to the next line that has words. Returns false at the end of the file, or on an error. */
bool lines_next(lines_t *lines);

/* Records an error at the current line, and returns false. */
__attribute__((format(printf, 2, 3))) bool lines_error(lines_t *lines, const char *format, ...);

#endif
