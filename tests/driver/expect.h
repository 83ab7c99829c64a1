/* Helpers for the driver's C suites: they capture printed output, and search it. */
#ifndef TESTS_EXPECT_H
#define TESTS_EXPECT_H

#include "driver/trace/trace.h"
#include "tests/check.h"

/* What was printed to each stream between the two calls below. */
extern char printed[], warned[];
void capture_begin(void);
void capture_end(void);
#define CAPTURE(statement) (capture_begin(), (statement), capture_end())

/* Captures the output of a statement that runs in a child process. Gives the exit status, which is
 * 0 if the statement returns. */
bool child_begin(void);
int child_status(void);
#define STATUS_OF(statement) (child_begin() ? ((statement), _exit(0), 0) : child_status())

/* Frees the text, and returns a copy that is valid until the next call. */
const char *kept(char *text);

/* Each of these prints the text if its check fails. A pattern is an extended regex that matches one
 * line, or several lines if it contains newlines. `lacks` fails on an empty text. */
bool has(const char *text, const char *pattern);
bool lacks(const char *text, const char *pattern);
bool same(const char *text, const char *wanted);
/* Whether the text contains exactly these numbers. Other words are ignored. */
bool has_figures(const char *text, const char *figures);

/* The result is valid until the next call. */
trace_t *trace_of(const char *text);

/* Makes an empty folder and changes to it. The folder is removed at exit. */
void enter_new_folder(void);
void put_file(const char *path, const char *text);
const char *file_text(const char *path);

#endif
