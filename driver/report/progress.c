#include "progress.h"

#include <unistd.h>

static const char CLEAR_LINE[] = "\r\033[K";

void progress_trace(const options_t *options, const char *path)
{
    if (options->show_progress)
        printf("Reading tracefile: %s\n", path);
}

void progress_batch(size_t done, size_t count, const char *next)
{
    progress_clear();
    if (isatty(STDERR_FILENO) && next != NULL)
        fprintf(stderr, "%zu of %zu done; testing %.50s", done, count, next);
}

void progress_shrink(size_t requests, size_t attempts)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%sShrinking: %zu requests after %zu attempts", CLEAR_LINE, requests,
                attempts);
}

void progress_clear(void)
{
    if (isatty(STDERR_FILENO))
        fputs(CLEAR_LINE, stderr);
}
