/* Prints messages without malloc or stdio streams, because the program may have corrupted both. */
#ifndef MMRUN_REPORT_H
#define MMRUN_REPORT_H

#include <signal.h>
#include <stddef.h>

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/* The saved copy of mmrun's standard error. If the program has closed that copy, it returns the
 * program's standard error. */
int report_fd(void);

/* Prints a line that names mmrun and the program. */
PRINTF_LIKE void report(const char *format, ...);

/* Prints an indented line of detail for the previous report. */
PRINTF_LIKE void report_detail(const char *format, ...);

/* Reports a failure of mmrun itself, and ends the process. */
PRINTF_LIKE _Noreturn void report_failure(const char *format, ...);

/* Returns "s" unless `count` is 1. */
const char *plural(size_t count);

/* Ends the process immediately. _exit cannot be used, because the guard replaces it. */
_Noreturn void end_process(int status);

typedef struct {
    sigset_t signals;
    int cancellation;
} Interruptions;

/* Block and restore signals and thread cancellation, so that they cannot interrupt mmrun's system
 * calls. */
Interruptions block_interruptions(void);
void restore_interruptions(const Interruptions *before);

#endif
