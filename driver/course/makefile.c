/* This parser supports variables, conditionals, rules and included files, which is all that courses
 * use to set their flags. The only function call that it evaluates is $(shell uname ...). */
#include "makefile.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

enum { MAX_BYTES = 1 << 20, MAX_EXPANSIONS = 10 * 1000, MAX_DEPTH = 16, MAX_FILES = 32 };

/* The result of a function call that cannot be evaluated, and of one that mentions -m32. */
#define UNKNOWN "\1"
#define UNKNOWN_SIZE UNKNOWN "-m32"

/* The targets that `make` follows to reach the allocator's object file, the most specific last. */
static const char *const TARGETS[] = {"all", "mdriver", ".c.o", "%.o", "mm.o", "mm-native.o"};
enum { LINK = 1, FIRST_OBJECT, TARGET_COUNT = sizeof TARGETS / sizeof *TARGETS };

typedef struct {
    bool skipping; /* the current branch is false */
    bool done;     /* no later branch can be true */
    bool unknown;  /* its condition, or an outer one, depends on an UNKNOWN result */
} conditional_t;

typedef struct {
    const char *folder;
    list_t names, values;   /* the variables; a later entry overrides an earlier one */
    list_t target_settings; /* assignments specific to TARGETS, which override all others */
    list_t recipes[TARGET_COUNT];
    bool in_rule[TARGET_COUNT];
    conditional_t conditionals[MAX_DEPTH + 1]; /* entry 0 is for lines outside any conditional */
    size_t depth;
    bool size_unknown;
    size_t expansions, files;
} makefile_t;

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

/* The result of a function call, such as "shell uname -m". */
static const char *call_function(const char *call)
{
    static struct utsname system;
    uname(&system);
    if (strcmp(call, "shell uname") == 0 || strcmp(call, "shell uname -s") == 0)
        return system.sysname;
    if (strcmp(call, "shell uname -m") == 0)
        return system.machine;
    return strstr(call, "-m32") != NULL ? UNKNOWN_SIZE : UNKNOWN;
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
        const char *const value =
            strchr(name, ' ') != NULL ? call_function(name) : value_of(m, name);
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

static bool is_condition(const char *line)
{
    return starts(line, "ifdef") || starts(line, "ifndef") || starts(line, "ifeq") ||
           starts(line, "ifneq");
}

/* Whether the two sides of (A,B), "A" "B" or 'A' 'B' are equal. */
static bool sides_are_equal(const char *text)
{
    text += strspn(text, " \t");
    const bool quoted = *text == '"' || *text == '\'';
    const char *const first = text + (*text != '\0');
    const size_t length = strcspn(first, quoted ? "\"'" : ",");
    const char *second = first + length + (first[length] != '\0');
    second += quoted ? strspn(second, " \t") : 0;
    second += quoted && *second != '\0';
    char *const a = trimmed(first, length);
    char *const b = trimmed(second, strcspn(second, quoted ? "\"'" : ")"));
    const bool equal = strcmp(a, b) == 0;
    free(b);
    free(a);
    return equal;
}

/* Evaluates an ifdef, ifndef, ifeq or ifneq line. */
static bool condition_is_true(makefile_t *m, const char *line, conditional_t *conditional)
{
    char *const text = expand(m, line + strcspn(line, " \t("));
    char *const name = trimmed(text, strlen(text));
    const char *const value = value_of(m, name);
    const bool is_true = starts(line, "ifdef") || starts(line, "ifndef")
                             ? value != NULL && *value != '\0'
                             : sides_are_equal(text);
    conditional->unknown = conditional->unknown || strstr(text, UNKNOWN) != NULL;
    free(name);
    free(text);
    return is_true == (line[2] != 'n');
}

static conditional_t *innermost(makefile_t *m)
{
    return &m->conditionals[smaller_of(m->depth, MAX_DEPTH)];
}

/* `condition` is empty for a plain "else". */
static void start_branch(makefile_t *m, const char *condition)
{
    conditional_t *const c = innermost(m);
    c->skipping = c->done || (is_condition(condition) && !condition_is_true(m, condition, c));
    c->done = c->done || !c->skipping;
}

/* Returns whether to skip the line: it is a conditional directive, or is inside a false branch. */
static bool follow_conditionals(makefile_t *m, const char *line)
{
    const conditional_t outer = *innermost(m);
    if (is_condition(line)) {
        m->depth++;
        *innermost(m) = (conditional_t){.done = outer.skipping, .unknown = outer.unknown};
        start_branch(m, line);
    } else if (starts(line, "else") && m->depth != 0) {
        line += strlen("else");
        start_branch(m, line + strspn(line, " \t"));
    } else if (starts(line, "endif")) {
        m->depth -= m->depth != 0;
    } else {
        char *const text = outer.unknown ? expand(m, line) : NULL;
        m->size_unknown = m->size_unknown || (text != NULL && strstr(text, "-m32") != NULL);
        free(text);
        return outer.skipping;
    }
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

static bool read_lines(makefile_t *m, const char *name);

// NOLINTBEGIN(misc-no-recursion): at most MAX_FILES deep
static void include_files(makefile_t *m, const char *line)
{
    char *const names = expand(m, line + strcspn(line, " \t"));
    for (char *rest = names, *name; (name = strsep(&rest, " \t")) != NULL;)
        read_lines(m, name);
    free(names);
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
    } else if (starts(line + (*line == '-'), "include") && !sets_variable) {
        include_files(m, line);
    } else if (*line != '\t' && sets_variable) {
        assign(m, line);
    } else if (*line != '\t' && *sign == ':') {
        read_rule(m, line);
    }
}

/* Reads a file in the handout's folder. Returns false if there is no such file. */
static bool read_lines(makefile_t *m, const char *name)
{
    struct stat status;
    char *const path = path_join(m->folder, name);
    char *const text = stat(path, &status) == 0 && S_ISREG(status.st_mode) && m->files++ < MAX_FILES
                           ? read_file(path, MAX_BYTES, NULL)
                           : NULL;
    free(path);
    if (text == NULL)
        return false;
    join_continued_lines(text);
    for (char *rest = text, *line; (line = strsep(&rest, "\r\n")) != NULL;)
        read_line(m, line);
    free(text);
    return true;
}
// NOLINTEND(misc-no-recursion)

static void add_words(makefile_t *m, const list_t *recipe, const char *otherwise, list_t *words)
{
    char *const lines = list_join(recipe, " ");
    m->expansions = 0;
    char *const text = expand(m, recipe->count != 0 ? lines : otherwise);
    m->size_unknown = m->size_unknown || strstr(text, UNKNOWN_SIZE) != NULL;
    for (char *rest = text, *word; (word = strsep(&rest, " \t")) != NULL;)
        if (strstr(word, UNKNOWN) == NULL)
            list_add_lines(words, word);
    free(text);
    free(lines);
}

makefile_status_t makefile_read(const char *folder, list_t *words)
{
    makefile_t m = {.folder = folder};
    assign(&m, "COMPILE.c = $(CC) $(CFLAGS) $(CPPFLAGS)");
    const bool found =
        read_lines(&m, "GNUmakefile") || read_lines(&m, "makefile") || read_lines(&m, "Makefile");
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
    return !found ? MAKEFILE_MISSING : m.size_unknown ? MAKEFILE_SIZE_UNKNOWN : MAKEFILE_READ;
}
