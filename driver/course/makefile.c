/* This parser supports variables, conditionals and rules, which is all that courses use to set
 * their flags. A function call, such as $(shell ...), expands to nothing. */
#include "makefile.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 1 << 20, MAX_EXPANSIONS = 10 * 1000 };

/* The targets that `make` follows to reach the allocator's object file, the most specific last. */
static const char *const TARGETS[] = {"all", "mdriver", ".c.o", "%.o", "mm.o", "mm-native.o"};
enum { LINK = 1, FIRST_OBJECT, TARGET_COUNT = sizeof TARGETS / sizeof *TARGETS };

typedef struct {
    list_t names, values;   /* the variables; a later entry overrides an earlier one */
    list_t target_settings; /* assignments specific to TARGETS, which override all others */
    list_t recipes[TARGET_COUNT];
    bool in_rule[TARGET_COUNT];
    size_t skipped; /* how deeply nested we are in a false conditional, or 0 */
    size_t expansions;
} makefile_t;

static char *read_makefile(const char *folder)
{
    static const char *const NAMES[] = {"GNUmakefile", "makefile", "Makefile"};
    char *text = NULL;
    for (size_t i = 0; text == NULL && i < sizeof NAMES / sizeof *NAMES; i++) {
        char *const path = path_join(folder, NAMES[i]);
        text = read_file(path, MAX_BYTES, NULL);
        free(path);
    }
    return text;
}

static void join_continued_lines(char *text)
{
    for (char *slash = text; (slash = strchr(slash, '\\')) != NULL; slash++) {
        const size_t newline = 1 + (slash[1] == '\r');
        if (slash[newline] == '\n')
            memset(slash, ' ', newline + 1);
    }
}

/* ---- Variables ---- */

static char *trimmed(const char *text, size_t length)
{
    const size_t blanks = smaller_of(strspn(text, " \t"), length);
    while (length > blanks && strchr(" \t", text[length - 1]) != NULL)
        length--;
    return must_have(strndup(text + blanks, length - blanks));
}

static const char *value_of(const makefile_t *m, const char *name)
{
    for (size_t i = m->names.count; i-- > 0;)
        if (strcmp(m->names.items[i], name) == 0)
            return m->values.items[i];
    return NULL;
}

/* Expands variable references. The last one is replaced first, so that nested references work. */
static char *expand(makefile_t *m, const char *given)
{
    char *text = must_copy(given);
    for (char *at; (at = strrchr(text, '$')) != NULL && m->expansions++ < MAX_EXPANSIONS &&
                   strlen(text) < MAX_BYTES;) {
        const bool bracket = at[1] == '(' || at[1] == '{';
        const size_t length = bracket ? strcspn(at + 2, ")}") : 0;
        char *const name = must_have(strndup(at + 1 + bracket, length));
        const char *const value = value_of(m, name);
        const char *const rest = at + strnlen(at, bracket ? length + 3 : 2);
        char *const next =
            must_format("%.*s%s%s", (int)(at - text), text, value != NULL ? value : "", rest);
        free(name);
        free(text);
        text = next;
    }
    return text;
}

/* For a line such as "NAME += VALUE". */
static void assign(makefile_t *m, const char *line)
{
    const char *const sign = line + strcspn(line, ":+?=");
    char *const words = trimmed(line, (size_t)(sign - line));
    const char *const name =
        strrchr(words, ' ') != NULL ? strrchr(words, ' ') + 1 : words; /* after "export" */
    const char *const old = value_of(m, name);
    const char *const value = strchr(sign, '=') + 1;
    if (*sign != '?' || old == NULL) {
        char *const new = *sign == ':'                  ? expand(m, value)
                          : *sign == '+' && old != NULL ? must_format("%s %s", old, value)
                                                        : must_copy(value);
        list_add(&m->names, name);
        list_take(&m->values, trimmed(new, smaller_of(strlen(new), MAX_BYTES)));
        free(new);
    }
    free(words);
}

/* ---- Lines ---- */

static bool starts(const char *line, const char *word)
{
    return strncmp(line, word, strlen(word)) == 0 && strchr(" \t(", line[strlen(word)]) != NULL;
}

/* Evaluates an ifdef, ifndef, ifeq or ifneq line. */
static bool condition_is_true(makefile_t *m, const char *line)
{
    char *const text = expand(m, line + strcspn(line, " \t("));
    const char *const first = text + strspn(text, " \t(");
    const size_t length = strcspn(first, ",");
    const char *const second = first + length + (first[length] == ',');
    char *const a = trimmed(first, length);
    char *const b = trimmed(second, strcspn(second, ")"));
    const bool is_true = starts(line, "ifdef") || starts(line, "ifndef") ? value_of(m, a) != NULL
                                                                         : strcmp(a, b) == 0;
    free(b);
    free(a);
    free(text);
    return is_true == (line[2] != 'n');
}

/* Returns whether to skip the line: it is a conditional directive, or is inside a false branch. */
static bool follow_conditionals(makefile_t *m, const char *line)
{
    if (starts(line, "ifdef") || starts(line, "ifndef") || starts(line, "ifeq") ||
        starts(line, "ifneq"))
        m->skipped += m->skipped != 0 || !condition_is_true(m, line);
    else if (starts(line, "else"))
        m->skipped = m->skipped > 1 ? m->skipped : m->skipped == 0;
    else if (starts(line, "endif"))
        m->skipped -= m->skipped != 0;
    else
        return m->skipped != 0;
    return true;
}

static void read_rule(makefile_t *m, char *line)
{
    char *const after = strchr(line, ':') + 1;
    after[-1] = '\0';
    char *const targets = expand(m, line);
    const bool sets_variable = after[strcspn(after, ";=")] == '=';
    memset(m->in_rule, false, sizeof m->in_rule);
    for (char *rest = targets, *target; (target = strsep(&rest, " \t")) != NULL;)
        for (size_t i = 0; i < TARGET_COUNT; i++)
            m->in_rule[i] = m->in_rule[i] || strcmp(target, TARGETS[i]) == 0;
    if (sets_variable && memchr(m->in_rule, true, sizeof m->in_rule) != NULL)
        list_add(&m->target_settings, after);
    free(targets);
}

static void read_line(makefile_t *m, char *line)
{
    line[strcspn(line, "#")] = '\0';
    if (follow_conditionals(m, line + strspn(line, " \t")))
        return;
    const char *const sign = line + strcspn(line, ":=");
    const bool sets_variable = sign[strspn(sign, ":")] == '=';
    if (*line == '\t' && memchr(m->in_rule, true, sizeof m->in_rule) != NULL) {
        for (size_t i = 0; i < TARGET_COUNT; i++)
            if (m->in_rule[i])
                list_add(&m->recipes[i], line);
    } else if (*line != '\t' && sets_variable) {
        assign(m, line);
    } else if (*line != '\t' && *sign == ':') {
        read_rule(m, line);
    }
}

static void add_words(makefile_t *m, const list_t *recipe, const char *otherwise, list_t *words)
{
    char *const lines = list_join(recipe, " ");
    m->expansions = 0;
    char *const text = expand(m, recipe->count != 0 ? lines : otherwise);
    for (char *rest = text, *word; (word = strsep(&rest, " \t")) != NULL;)
        list_add_lines(words, word);
    free(text);
    free(lines);
}

bool makefile_read(const char *folder, list_t *words)
{
    char *const text = read_makefile(folder);
    if (text == NULL)
        return false;
    join_continued_lines(text);
    makefile_t m = {0};
    assign(&m, "COMPILE.c = $(CC) $(CFLAGS) $(CPPFLAGS)");
    for (char *rest = text, *line; (line = strsep(&rest, "\r\n")) != NULL;)
        read_line(&m, line);
    for (size_t i = 0; i < m.target_settings.count; i++)
        assign(&m, m.target_settings.items[i]);

    size_t object = TARGET_COUNT - 1;
    while (object > FIRST_OBJECT && m.recipes[object].count == 0)
        object--;
    add_words(&m, &m.recipes[LINK], "", words);
    add_words(&m, &m.recipes[object], "$(COMPILE.c)", words);
    for (size_t i = 0; i < TARGET_COUNT; i++)
        list_free(&m.recipes[i]);
    list_free(&m.target_settings);
    list_free(&m.values);
    list_free(&m.names);
    free(text);
    return true;
}
