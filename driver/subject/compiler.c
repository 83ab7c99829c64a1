#include "compiler.h"

#include <stdlib.h>
#include <string.h>

#include "driver/host/process.h"
#include "driver/host/scratch.h"

enum { MOST_ERRORS = 3, MOST_LINES = 12, LONGEST_LINE = 400 };

const char *compiler_name(void)
{
    const char *const chosen = getenv("CC");
    return chosen != NULL && *chosen != '\0' ? chosen : BUILD_COMPILER;
}

const char *compiler_size_flag(void)
{
    return *BUILD_SIZE_FLAG != '\0' ? BUILD_SIZE_FLAG : NULL;
}

list_t compiler_command(void)
{
    list_t command = {0};
    list_add_lines(&command, "sh\n-c\nexec $0 \"$@\"");
    list_add(&command, compiler_name());
    if (compiler_size_flag() != NULL)
        list_add(&command, compiler_size_flag());
    return command;
}

bool compiler_works(void)
{
    static const char TEXT[] = "#include <errno.h>\nint f(void) { return errno; }\n";
    list_t command = compiler_command();
    list_add_lines(&command, "-shared\n-fPIC\n-o");
    list_take(&command, scratch_path("empty.so"));
    list_take(&command, scratch_path("empty.c"));
    write_file(command.items[command.count - 1], TEXT, strlen(TEXT));
    char *output = NULL;
    const bool works = process_run(&command, &output);
    free(output);
    list_free(&command);
    return works;
}

static bool is_error(const char *line)
{
    return strstr(line, "error: ") != NULL || strstr(line, "Error: ") != NULL;
}

char *compiler_errors(const char *output)
{
    list_t lines = {0};
    list_t kept = {0};
    list_add_lines(&lines, output);
    size_t first = 0;
    while (first < lines.count && !is_error(lines.items[first]))
        first++;
    /* A linker gives the cause before the compiler says that it failed. */
    if (first == lines.count || strstr(lines.items[first], "ld returned") != NULL ||
        strstr(lines.items[first], "linker command") != NULL)
        first = 0;
    for (size_t i = first, errors = 0; i < lines.count && kept.count < MOST_LINES; i++) {
        errors += is_error(lines.items[i]);
        if (errors > MOST_ERRORS)
            break;
        list_take(&kept, must_format("%.*s", LONGEST_LINE, lines.items[i]));
    }
    char *const text = kept.count != 0 ? list_join(&kept, "\n") : must_copy("the compiler failed");
    list_free(&kept);
    list_free(&lines);
    return text;
}
