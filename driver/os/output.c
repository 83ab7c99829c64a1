#include "output.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_BYTES = 512 }; /* enough to recognise a file */

static FILE *document;

static bool is_of_kind(const char *path, output_kind_t kind)
{
    size_t size = 0;
    char *const start = read_file(path, START_BYTES, &size);
    if (start == NULL)
        return false;
    const char *const after_number = start + strspn(start, "0123456789");
    const bool matches =
        kind == OUTPUT_MAP
            ? start[0] == '<' && strstr(start, "<svg") != NULL
            : after_number != start && strncmp(after_number, SHRUNK_MARK, strlen(SHRUNK_MARK)) == 0;
    free(start);
    return matches || size == 0;
}

/* Follows symbolic links, so that the file is replaced and the link is kept. */
static char *target_of(const char *path)
{
    char *const real = realpath(path, NULL);
    return real != NULL ? real : must_copy(path);
}

void output_check(const char *path, output_kind_t kind)
{
    const char *const option = kind == OUTPUT_MAP ? "--map" : "--shrink";
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (path[0] == '-' || path[0] == '\0' || path_ends(path, ".c") || path_ends(path, ".zip") ||
        (exists && S_ISDIR(status.st_mode)))
        errx(EXIT_TROUBLE, "%s needs the name of a file to write, not '%s'", option, path);
    if (exists && !S_ISREG(status.st_mode))
        return;
    if (exists && !is_of_kind(path, kind))
        errx(EXIT_TROUBLE, "%s would overwrite %s, which is not %s: give %s a new file name",
             option, path, kind == OUTPUT_MAP ? "a map" : "a trace that --shrink wrote", option);
    char *const target = target_of(path);
    char *const folder = path_folder(target);
    if (access(folder, W_OK) != 0 || (exists && access(path, W_OK) != 0))
        err(EXIT_TROUBLE, "cannot write %s", path);
    free(folder);
    free(target);
}

void output_make_folder(const char *path)
{
    if ((!path_is_folder(path) && mkdir(path, 0777) != 0) || access(path, W_OK) != 0)
        err(EXIT_TROUBLE, "cannot write in the folder %s", path);
}

output_t output_open(const char *path)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return (output_t){.file = must_create(path), .path = must_copy(path)};
    output_t output = {.path = target_of(path)};
    output.temp_path = must_format("%s.%ld~", output.path, (long)getpid());
    output.file = fopen(output.temp_path, "wx");
    if (output.file == NULL)
        err(EXIT_TROUBLE, "cannot write %s", path);
    if (exists)
        fchmod(fileno(output.file), status.st_mode);
    return output;
}

void output_close(output_t output)
{
    const bool failed = ferror(output.file) != 0;
    if (fclose(output.file) != 0 || failed ||
        (output.temp_path != NULL && rename(output.temp_path, output.path) != 0)) {
        const int cause = errno;
        if (output.temp_path != NULL)
            unlink(output.temp_path);
        errx(EXIT_TROUBLE, "cannot write %s: %s", output.path, strerror(cause));
    }
    free(output.path);
    free(output.temp_path);
}

FILE *output_claim_stdout(void)
{
    document = fdopen(dup(STDOUT_FILENO), "w");
    if (document == NULL || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        err(EXIT_TROUBLE, "cannot write standard output");
    return document;
}

void output_release_stdout(void)
{
    if (document != NULL)
        dup2(fileno(document), STDOUT_FILENO);
}

streams_t output_redirect(int descriptor)
{
    fflush(NULL);
    const streams_t streams = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
    dup2(descriptor, STDOUT_FILENO);
    dup2(descriptor, STDERR_FILENO);
    return streams;
}

void output_restore(streams_t streams)
{
    fflush(NULL);
    dup2(streams.out, STDOUT_FILENO);
    dup2(streams.error, STDERR_FILENO);
    close(streams.out);
    close(streams.error);
}

bool output_forward(int from, int to)
{
    bool any = false;
    char text[BUFSIZ];
    for (ssize_t length; (length = read(from, text, sizeof text)) > 0; any = true)
        fwrite(text, 1, (size_t)length, to == STDERR_FILENO ? stderr : stdout);
    return any;
}
