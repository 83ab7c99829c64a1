#include "feedback.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "driver/os/home.h"
#include "driver/os/output.h"
#include "text.h"

enum { LONGEST_NAME = 200 };

static void replace(char **text, char *new)
{
    free(*text);
    *text = new;
}

/* If `text` starts with a path, returns the length of its folder part, and otherwise 0. The path
 * must be absolute, or start with one of the `known` folders, whose names may contain spaces. */
static size_t folders_at(const char *text, const list_t *known)
{
    size_t length = 0;
    for (size_t i = 0; i < known->count; i++) {
        const size_t size = strlen(known->items[i]);
        if (strncmp(text, known->items[i], size) == 0 &&
            (text[size] == '/' || known->items[i][size - 1] == '/'))
            length = larger_of(length, size);
    }
    if (length == 0 && (*text != '/' || strchr("*/ ", text[1]) != NULL))
        return 0;
    for (size_t at = length; strchr(" :\n", text[at]) == NULL; at++)
        length = text[at] == '/' ? at + 1 : length;
    return length;
}

/* Replaces each path in a message with just its file name, in place. */
static void drop_folders(char *text, const list_t *known)
{
    char *end = text;
    for (bool starts_word = true; text != NULL && *text != '\0'; text++) {
        text += starts_word ? folders_at(text, known) : 0;
        if (*text == '\0')
            break;
        starts_word = strchr(" \n\"'`(", *text) != NULL;
        *end++ = *text;
    }
    if (end != NULL)
        *end = '\0';
}

static void use_authors_paths(evaluation_t *e)
{
    source_t *const source = &e->source;
    list_t known = {0};
    list_take(&known, path_folder(source->file));
    list_take(&known, home_file(""));
    list_add_each(&known, source->beside, NULL);
    list_add_each(&known, e->course.folder, NULL);
    drop_folders(e->error, &known);
    drop_folders(e->warnings, &known);
    for (size_t i = 0; i < e->violations.count; i++)
        drop_folders(e->violations.items[i], &known);
    list_free(&known);

    replace(&source->file, must_copy(path_name(source->file)));
    replace(&source->name, must_copy(source->file));
    replace(&source->path, must_copy(source->file));
    if (e->course.folder != NULL)
        replace(&e->course.folder, must_copy("."));
    for (size_t i = 0; i < e->traces.paths.count; i++)
        replace(&e->traces.paths.items[i],
                path_join("traces", path_name(e->traces.paths.items[i])));
    replace(&e->traces.folder, must_copy("traces"));
    if (sets_is_substitute(&e->traces))
        replace(&e->traces.searched, must_copy("traces"));
}

/* A file name for an allocator: its name with "_" in place of "/", plus a number if that is
 * taken. */
static char *file_name_for(const char *row, list_t *taken)
{
    char *const stem = must_format("%.*s", LONGEST_NAME, row + strspn(row, "./"));
    for (char *slash = stem; (slash = strchr(slash, '/')) != NULL;)
        *slash = '_';
    char *name = must_format("%s.txt", stem);
    for (size_t number = 2; list_has(taken, name); number++)
        replace(&name, must_format("%s-%zu.txt", stem, number));
    free(stem);
    list_take(taken, name);
    return name;
}

/* Both standard streams go to the file, as both would go to the author's terminal. */
static void print_to_file(const char *path, const options_t *options, const evaluation_t *e)
{
    const output_t output = output_open(path);
    const streams_t streams = output_redirect(fileno(output.file));
    text_print(options, e);
    output_restore(streams);
    if (ferror(stdout))
        err(EXIT_TROUBLE, "cannot write %s", path);
    output_close(output);
}

void feedback_write(const options_t *options, evaluation_t *all, size_t count)
{
    options_t authors = *options;
    authors.argv = (char *[]){(char[]){"./mdriver"}, NULL};
    authors.course = authors.shrink_path = NULL;
    authors.show_table = authors.why = true;
    authors.several = authors.grade = false;
    list_t taken = {0};
    for (evaluation_t *e = all; e < all + count; e++) {
        char *const path = path_join(options->feedback, file_name_for(e->source.name, &taken));
        use_authors_paths(e);
        print_to_file(path, &authors, e);
        free(path);
    }
    list_free(&taken);
}
