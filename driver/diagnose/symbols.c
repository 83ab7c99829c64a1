#include "symbols.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/os/process.h"

/* Whether a line has a return statement with a value. This removes the line's comment. */
static bool returns_value(char *line)
{
    for (char *slash = line; (slash = strchr(slash, '/')) != NULL; slash++)
        if (slash[1] == '/' || slash[1] == '*')
            slash[1] = '\0';
    return fnmatch("*return[ (]*;*", line, 0) == 0;
}

static void read_text(const char *path, symbol_t *symbol)
{
    FILE *const file = fopen(path, "r");
    if (file == NULL)
        return;
    char *line = NULL;
    size_t capacity = 0;
    symbol_t candidate = *symbol;
    for (candidate.line = 1; getline(&line, &capacity, file) >= 0; candidate.line++) {
        if (candidate.line < symbol->line)
            continue;
        snprintf(candidate.text, sizeof candidate.text, "%s", line + strspn(line, " \t"));
        const bool is_return = returns_value(line);
        if (candidate.line == symbol->line || is_return)
            *symbol = candidate;
        if (!(symbol->site & SITE_NEXT_RETURN) || is_return || *line == '}') /* the function ends */
            break;
    }
    free(line);
    fclose(file);
}

/* `place` is "FILE:LINE", possibly followed by more text. */
static void parse(const source_t *source, const char *function, char *place, symbol_t *symbol)
{
    char *const line = strrchr(place, ':');
    if (line == NULL || strncmp(function, "mdriver_", strlen("mdriver_")) == 0)
        return;
    *line = '\0';
    const char *const name = path_name(place);
    const bool own =
        strcmp(name, path_name(source->path)) == 0 || strcmp(name, path_name(source->file)) == 0;
    snprintf(symbol->function, sizeof symbol->function, "%s", function);
    snprintf(symbol->file, sizeof symbol->file, "%s", own ? path_name(source->file) : name);
    symbol->line = (uint32_t)strtoul(line + 1, NULL, 10);
    read_text(own ? source->path : place, symbol);
}

void symbols_find(const source_t *source, const char *library, symbol_t *symbols, size_t count)
{
    if (count == 0)
        return;
    list_t command = {0};
    list_add_each(&command, "addr2line", "-f", "-e", library, NULL);
    for (size_t i = 0; i < count; i++) {
        symbols[i] = (symbol_t){.site = symbols[i].site, .function = "?", .file = "?"};
        list_take(&command, must_format("%#" PRIx32, symbols[i].site & ~(site_t)SITE_NEXT_RETURN));
    }
    char *answer = NULL;
    list_t lines = {0}; /* two for each site */
    if (process_run(&command, &answer))
        list_add_lines(&lines, answer);
    for (size_t i = 0; i < count && lines.count == 2 * count; i++)
        parse(source, lines.items[2 * i], lines.items[2 * i + 1], &symbols[i]);
    list_free(&lines);
    free(answer);
}
