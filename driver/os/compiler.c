#include "compiler.h"

#include <stdlib.h>
#include <string.h>

#include "process.h"
#include "scratch.h"

enum { MAX_WARNINGS = 4, MAX_ERRORS = 3, MAX_LINES_SHOWN = 12, LONGEST_LINE = 400 };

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
    /* The linker prints the cause before the compiler's own error line, so start at the top. */
    if (first == lines.count || strstr(lines.items[first], "ld returned") != NULL ||
        strstr(lines.items[first], "linker command") != NULL)
        first = 0;
    for (size_t i = first, errors = 0; i < lines.count && kept.count < MAX_LINES_SHOWN; i++) {
        errors += is_error(lines.items[i]);
        if (errors > MAX_ERRORS)
            break;
        list_take(&kept, must_format("%.*s", LONGEST_LINE, lines.items[i]));
    }
    if (strstr(output, " signal ") != NULL || strstr(output, "out of memory") != NULL ||
        strstr(output, "memory exhausted") != NULL)
        list_take(&kept, must_format("The compiler is limited to %d seconds and %d MiB.",
                                     TOOL_SECONDS, TOOL_MEMORY_MIB));
    char *const text = kept.count != 0 ? list_join(&kept, "\n") : must_copy("the compiler failed");
    list_free(&kept);
    list_free(&lines);
    return text;
}

/* Warnings about unused names come last, because they are rarely bugs. */
char *compiler_warnings(const char *output)
{
    list_t lines = {0};
    list_t warnings = {0};
    list_add_lines(&lines, output);
    for (int unused = false; unused <= true; unused++)
        for (size_t i = 0; i < lines.count; i++) {
            const char *const line = lines.items[i];
            if (strstr(line, ": warning: ") != NULL && strstr(line, "mdriver_") == NULL &&
                (strstr(line, "[-Wunused") != NULL) == unused && !list_has(&warnings, line))
                list_add(&warnings, line);
        }
    list_free(&lines);
    for (size_t i = 0; i < warnings.count && i < MAX_WARNINGS; i++)
        list_take(&lines, must_format("%.*s", LONGEST_LINE, warnings.items[i]));
    if (warnings.count > MAX_WARNINGS)
        list_take(&lines, must_format("The compiler gave %zu warnings in all.", warnings.count));
    char *const text = lines.count != 0 ? list_join(&lines, "\n") : NULL;
    list_free(&warnings);
    list_free(&lines);
    return text;
}
