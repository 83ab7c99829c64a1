/* What the driver's C suites share: catching what is printed, and looking for facts in it. */
#ifndef TESTS_EXPECT_H
#define TESTS_EXPECT_H

#include "driver/trace/trace.h"
#include "tests/check.h"

/* What went to each stream between the two calls. */
extern char printed[], warned[];
void capture_begin(void);
void capture_end(void);
#define CAPTURE(statement) (capture_begin(), (statement), capture_end())

/* The same in a process of its own. Gives the exit status, which is 0 if the statement returns. */
bool child_begin(void);
int child_status(void);
#define STATUS_OF(statement) (child_begin() ? ((statement), _exit(0), 0) : child_status())

/* Frees the text, and returns a copy that lasts until the next call. */
const char *kept(char *text);

/* Each prints the text if it is false. A pattern is an extended regex for one line, or for several
 * if it has their newlines. `lacks` is false of an empty text. */
bool has(const char *text, const char *pattern);
bool lacks(const char *text, const char *pattern);
bool same(const char *text, const char *wanted);
/* Whether these are all the numbers in the text, whatever the words between them. */
bool has_figures(const char *text, const char *figures);

/* It lasts until the next call. */
trace_t *trace_of(const char *text);

/* Makes an empty folder, which goes at exit, and enters it. */
void enter_new_folder(void);
void put_file(const char *path, const char *text);
const char *file_text(const char *path);

#endif
