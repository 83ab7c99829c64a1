#include "expect.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

#include "driver/os/scratch.h"
#include "driver/os/util.h"

enum { MOST_TEXT = 1 << 20 };

char printed[MOST_TEXT], warned[MOST_TEXT];

static struct {
    int descriptor, saved;
    char *text;
    FILE *file;
} streams[] = {{STDOUT_FILENO, 0, printed, NULL}, {STDERR_FILENO, 0, warned, NULL}};

void capture_begin(void)
{
    fflush(NULL);
    for (size_t i = 0; i < 2; i++) {
        streams[i].file = must_have(tmpfile());
        streams[i].saved = dup(streams[i].descriptor);
        dup2(fileno(streams[i].file), streams[i].descriptor);
    }
}

void capture_end(void)
{
    fflush(NULL);
    for (size_t i = 0; i < 2; i++) {
        dup2(streams[i].saved, streams[i].descriptor);
        close(streams[i].saved);
        rewind(streams[i].file);
        streams[i].text[fread(streams[i].text, 1, MOST_TEXT - 1, streams[i].file)] = '\0';
        fclose(streams[i].file);
    }
}

static pid_t child;

bool child_begin(void)
{
    capture_begin();
    child = fork();
    return child == 0;
}

int child_status(void)
{
    int status = -1;
    waitpid(child, &status, 0);
    capture_end();
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

const char *kept(char *text)
{
    static char copy[MOST_TEXT];
    CHECK(text != NULL);
    snprintf(copy, sizeof copy, "%s", text);
    free(text);
    return copy;
}

static bool shown_unless(bool right, const char *text)
{
    if (!right)
        printf("    in: %.4000s\n", text);
    return right;
}

static bool matches(const char *text, const char *pattern)
{
    regex_t regex;
    CHECK(regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) == 0);
    const bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

bool has(const char *text, const char *pattern)
{
    return shown_unless(matches(text, pattern), text);
}

bool lacks(const char *text, const char *pattern)
{
    return shown_unless(*text != '\0' && !matches(text, pattern), text);
}

bool same(const char *text, const char *wanted)
{
    return text != NULL && shown_unless(strcmp(text, wanted) == 0, text);
}

bool has_figures(const char *text, const char *figures)
{
    for (const char *at = text; *at != '\0';) {
        char *end = NULL;
        if (!isdigit((unsigned char)at[*at == '-'])) {
            at++;
            continue;
        }
        const double wanted = strtod(figures, &end);
        if (end == figures)
            return shown_unless(false, text);
        figures = end;
        if (strtod(at, &end) != wanted)
            return shown_unless(false, text);
        at = end;
    }
    return shown_unless(*text != '\0' && *figures == '\0', text);
}

trace_t *trace_of(const char *text)
{
    static trace_t trace;
    FILE *const file = must_have(tmpfile());
    fputs(text, file);
    rewind(file);
    trace_free(&trace);
    CHECK(trace_read(file, (reading_t){0}, &trace, &(remark_t){0}));
    fclose(file);
    return &trace;
}

void enter_new_folder(void)
{
    scratch_open(NULL);
    CHECK(chdir(kept(scratch_folder("test"))) == 0);
}

void put_file(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

const char *file_text(const char *path)
{
    return kept(read_file(path, MOST_TEXT - 1, NULL));
}
