/* Each line is formatted on the stack and written by one system call. */
#include "report.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/mmrun/settings.h"

int report_fd(void)
{
    return is_still_open(&settings.report) ? settings.report.fd : STDERR_FILENO;
}

__attribute__((format(printf, 2, 0))) static void print_line(bool is_detail, const char *format,
                                                             va_list arguments)
{
    char line[PIPE_BUF] = "  ";
    if (!is_detail)
        snprintf(line, sizeof line, "mmrun: %.200s: ", program_invocation_short_name);
    size_t length = strlen(line);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    length = strlen(line);
    line[length] = '\n';
    if (write(report_fd(), line, length + 1) < 0)
        return; /* there is no other place to report this error */
}

void report(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(false, format, arguments);
    va_end(arguments);
}

void report_detail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(true, format, arguments);
    va_end(arguments);
}

void report_failure(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(false, format, arguments);
    va_end(arguments);
    end_process(EXIT_MMRUN_FAILED);
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

void end_process(int status)
{
    for (;;)
        syscall(SYS_exit_group, status);
}

Interruptions block_interruptions(void)
{
    Interruptions before;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before.signals);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before.cancellation);
    return before;
}

void restore_interruptions(const Interruptions *before)
{
    pthread_setcancelstate(before->cancellation, NULL);
    pthread_sigmask(SIG_SETMASK, &before->signals, NULL);
}
