/* Speaking to the user from inside a program whose heap and stdio cannot be trusted. */
#ifndef MMRUN_REPORT_H
#define MMRUN_REPORT_H

#include <signal.h>
#include <stddef.h>

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/* mmrun's standard error; or, if the program has closed our copy of that, its own. */
int report_fd(void);

/* Prints a line that names mmrun and the program. */
PRINTF_LIKE void report(const char *format, ...);

/* Prints an indented line below it. */
PRINTF_LIKE void report_detail(const char *format, ...);

/* Reports a failure of mmrun itself, and ends the process. */
PRINTF_LIKE _Noreturn void report_failure(const char *format, ...);

/* The ending of a noun that follows `count`. */
const char *plural(size_t count);

/* Ends the process at once. (_exit would do, but that is one of the functions we replace.) */
_Noreturn void end_process(int status);

typedef struct {
    sigset_t signals;
    int cancellation;
} Interruptions;

/* Keep the program's signal handlers, and thread cancellation, out of mmrun's system calls. */
Interruptions hold_interruptions(void);
void allow_interruptions(const Interruptions *before);

#endif
