#include "symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/host/process.h"

/* The answer is "FUNCTION\nFILE:LINE", perhaps with a remark after it. */
static void parse(const subject_t *subject, char *answer, symbol_t *symbol)
{
    char *const file = strchr(answer, '\n');
    char *const line = strrchr(answer, ':');
    if (file == NULL || line == NULL || line < file || strncmp(answer, "mdriver_", 8) == 0)
        return;
    *file = *line = '\0';
    snprintf(symbol->function, sizeof symbol->function, "%s", answer);
    const char *const name = path_name(file + 1);
    const bool own = strcmp(name, path_name(subject->source)) == 0 ||
                     strcmp(name, path_name(subject->file)) == 0;
    snprintf(symbol->file, sizeof symbol->file, "%s", own ? path_name(subject->file) : name);
    snprintf(symbol->path, sizeof symbol->path, "%s", own ? subject->source : file + 1);
    symbol->line = (uint32_t)strtoul(line + 1, NULL, 10);
}

symbol_t symbols_find(const subject_t *subject, const char *library, site_t site)
{
    symbol_t symbol = {.function = "?", .file = "?"};
    list_t command = {0};
    list_add_lines(&command, "addr2line\n-f\n-e");
    list_add(&command, library);
    list_take(&command, must_format("%#" PRIx32, site));
    char *answer = NULL;
    if (process_run(&command, &answer))
        parse(subject, answer, &symbol);
    free(answer);
    list_free(&command);
    return symbol;
}
