/* This parser supports variables, conditionals, rules and included files, which is all that courses
 * use to set their flags. It evaluates only the functions in call_function. */
#include "makefile.h"

#include <fnmatch.h>
#include <glob.h>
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
} conditional_t;

typedef struct {
    const char *folder;
    list_t names, values;   /* the variables; a later entry overrides an earlier one */
    list_t target_settings; /* assignments specific to TARGETS, which override all others */
    list_t recipes[TARGET_COUNT];
    list_t link_inputs; /* the prerequisites of mdriver */
    bool in_rule[TARGET_COUNT];
    conditional_t conditionals[MAX_DEPTH + 1]; /* entry 0 is for lines outside any conditional */
    size_t depth;
    uint32_t guesses; /* see makefile_read */
    makefile_result_t *result;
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

static list_t words_of(const char *text)
{
    list_t words = {0};
    char *const copy = must_copy(text);
    for (char *rest = copy, *word; (word = strsep(&rest, " \t")) != NULL;)
        list_add_lines(&words, word);
    free(copy);
    return words;
}

static void add_matching_files(const makefile_t *m, const char *pattern, list_t *found)
{
    char *const path = *pattern == '/' ? must_copy(pattern) : path_join(m->folder, pattern);
    glob_t files = {0};
    glob(path, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        list_add(found, files.gl_pathv[i] + strlen(path) - strlen(pattern));
    globfree(&files);
    free(path);
}

/* `patterns` is changed, because make's % is fnmatch's *. */
static void add_matching_words(char *patterns, const char *text, list_t *found)
{
    for (char *at = patterns; (at = strchr(at, '%')) != NULL;)
        *at = '*';
    list_t all = words_of(patterns);
    list_t words = words_of(text);
    for (size_t w = 0; w < words.count; w++)
        for (size_t i = 0; i < all.count; i++)
            if (fnmatch(all.items[i], words.items[w], 0) == 0) {
                list_add(found, words.items[w]);
                break;
            }
    list_free(&words);
    list_free(&all);
}

/* Evaluates a call, such as "shell uname -m", whose arguments have been expanded. This changes
 * `call`. The caller frees the result. */
static char *call_function(const makefile_t *m, char *call)
{
    const char *const unknown = strstr(call, "-m32") != NULL ? UNKNOWN_SIZE : UNKNOWN;
    if (strstr(call, UNKNOWN) != NULL)
        return must_copy(unknown);
    const char *const name = strsep(&call, " ");
    list_t words = words_of(call);
    char *const stripped = list_join(&words, " ");
    char *const first = strsep(&call, ",");
    const bool is_shell = strcmp(name, "shell") == 0;
    struct utsname system;
    uname(&system);
    list_t found = {0};
    if (is_shell && (strcmp(stripped, "uname") == 0 || strcmp(stripped, "uname -s") == 0))
        list_add(&found, system.sysname);
    else if (is_shell && strcmp(stripped, "uname -m") == 0)
        list_add(&found, system.machine);
    else if (strcmp(name, "strip") == 0)
        list_add(&found, stripped);
    else if (strcmp(name, "findstring") == 0 && call != NULL)
        list_add(&found, strstr(call, first) != NULL ? first : "");
    else if (strcmp(name, "filter") == 0 && call != NULL)
        add_matching_words(first, call, &found);
    else if (strcmp(name, "wildcard") == 0)
        for (size_t i = 0; i < words.count; i++)
            add_matching_files(m, words.items[i], &found);
    else
        list_add(&found, unknown);
    char *const result = list_join(&found, " ");
    list_free(&found);
    list_free(&words);
    free(stripped);
    return result;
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
        char *const result = strchr(name, ' ') != NULL ? call_function(m, name) : NULL;
        const char *const value = result != NULL ? result : value_of(m, name);
        const char *const rest = at + strnlen(at, bracket ? length + 3 : 2);
        char *const next =
            must_format("%.*s%s%s", (int)(at - text), text, value != NULL ? value : "", rest);
        free(result);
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
static bool condition_is_true(makefile_t *m, const char *line)
{
    char *const text = expand(m, line + strcspn(line, " \t("));
    char *const name = trimmed(text, strlen(text));
    const char *const value = value_of(m, name);
    bool is_true = starts(line, "ifdef") || starts(line, "ifndef") ? value != NULL && *value != '\0'
                                                                   : sides_are_equal(text);
    if (strstr(value != NULL ? value : text, UNKNOWN) != NULL)
        is_true = m->guesses >> m->result->unknown_conditions++ % MAKEFILE_GUESSES & 1;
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
    c->skipping = c->done || (is_condition(condition) && !condition_is_true(m, condition));
    c->done = c->done || !c->skipping;
}

/* Returns whether to skip the line: it is a conditional directive, or is inside a false branch. */
static bool follow_conditionals(makefile_t *m, const char *line)
{
    const conditional_t outer = *innermost(m);
    if (is_condition(line)) {
        m->depth++;
        *innermost(m) = (conditional_t){.done = outer.skipping};
        start_branch(m, line);
    } else if (starts(line, "else") && m->depth != 0) {
        line += strlen("else");
        start_branch(m, line + strspn(line, " \t"));
    } else if (starts(line, "endif")) {
        m->depth -= m->depth != 0;
    } else {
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
    else if (m->in_rule[LINK])
        list_add(&m->link_inputs, after);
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

static list_t expand_lines(makefile_t *m, const list_t *lines, const char *otherwise)
{
    char *const joined = list_join(lines, " ");
    m->expansions = 0;
    char *const text = expand(m, lines->count != 0 ? joined : otherwise);
    const list_t words = words_of(text);
    free(text);
    free(joined);
    return words;
}

static bool names_file(const list_t *words, const char *name)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(path_name(words->items[i]), name) == 0)
            return true;
    return false;
}

/* Adds to the result the words that start with `prefix`. */
static void add_words(makefile_t *m, const list_t *words, const char *prefix)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *const word = words->items[i];
        if (strstr(word, UNKNOWN_SIZE) != NULL || strcmp(word, "-m" UNKNOWN) == 0)
            m->result->size_unknown = true;
        else if (strstr(word, UNKNOWN) == NULL && strncmp(word, prefix, strlen(prefix)) == 0)
            list_add(&m->result->words, word);
    }
}

static void find_command(makefile_t *m)
{
    size_t object = TARGET_COUNT - 1;
    while (object > FIRST_OBJECT && m->recipes[object].count == 0)
        object--;
    list_t compile = expand_lines(m, &m->recipes[object], "$(COMPILE.c)");
    list_t link = expand_lines(m, &m->recipes[LINK], "");
    list_t inputs = expand_lines(m, &m->link_inputs, "");
    list_add_list(&inputs, &link);
    const bool link_compiles = link.count != 0 && !names_file(&inputs, "mm.o") &&
                               (names_file(&inputs, "mm.c") || names_file(&inputs, "*.c"));
    add_words(m, &link, link_compiles ? "" : "-m");
    if (!link_compiles)
        add_words(m, &compile, "");
    list_free(&inputs);
    list_free(&link);
    list_free(&compile);
}

bool makefile_read(const char *folder, uint32_t guesses, makefile_result_t *result)
{
    *result = (makefile_result_t){0};
    makefile_t m = {.folder = folder, .guesses = guesses, .result = result};
    assign(&m, "COMPILE.c = $(CC) $(CFLAGS) $(CPPFLAGS)");
    const bool found =
        read_lines(&m, "GNUmakefile") || read_lines(&m, "makefile") || read_lines(&m, "Makefile");
    for (size_t i = 0; i < m.target_settings.count; i++)
        assign(&m, m.target_settings.items[i]);
    find_command(&m);
    for (size_t i = 0; i < TARGET_COUNT; i++)
        list_free(&m.recipes[i]);
    list_free(&m.link_inputs);
    list_free(&m.target_settings);
    list_free(&m.values);
    list_free(&m.names);
    return found;
}
