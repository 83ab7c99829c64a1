#include "compiler.h"

#include <stdlib.h>
#include <string.h>

#include "process.h"
#include "scratch.h"

enum { MOST_ERRORS = 3, MOST_LINES = 12, LONGEST_LINE = 400 };

compiler_t compiler_default(void)
{
    const char *const chosen = getenv("CC");
    return (compiler_t){chosen != NULL && *chosen != '\0' ? chosen : BUILD_COMPILER,
                        BUILD_SIZE_FLAG};
}

list_t compiler_command(compiler_t compiler)
{
    list_t command = {0};
    list_add_each(&command, "sh", "-c", "exec $0 \"$@\"", compiler.name, NULL);
    list_add_lines(&command, compiler.size_flag);
    return command;
}

bool compiler_is_clang(compiler_t compiler)
{
    list_t command = compiler_command(compiler);
    list_add(&command, "--version");
    char *output = NULL;
    const bool is_clang = process_run(&command, &output) && strstr(output, "clang") != NULL;
    free(output);
    return is_clang;
}

bool compiler_works(void)
{
    static const char TEXT[] = "#include <errno.h>\nint f(void) { return errno; }\n";
    list_t command = compiler_command(compiler_default());
    list_add_each(&command, "-shared", "-fPIC", "-o", NULL);
    list_take(&command, scratch_path("empty.so"));
    list_take(&command, scratch_path("empty.c"));
    write_file(command.items[command.count - 1], TEXT, strlen(TEXT));
    return process_run(&command, NULL);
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
    if (strstr(output, " signal ") != NULL || strstr(output, "out of memory") != NULL ||
        strstr(output, "memory exhausted") != NULL)
        list_take(&kept, must_format("The compiler may use %d s and %d MiB.", TOOL_SECONDS,
                                     TOOL_MEMORY_MIB));
    char *const text = kept.count != 0 ? list_join(&kept, "\n") : must_copy("the compiler failed");
    list_free(&kept);
    list_free(&lines);
    return text;
}
