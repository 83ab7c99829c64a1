#include "source.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "builtin.h"
#include "driver/os/home.h"
#include "driver/os/scratch.h"
#include "submission.h"

static void find_builtin(source_t *source)
{
    const builtin_t *const builtin = &mdriver_builtin;
    *source = (source_t){.name = must_copy(builtin->name),
                         .file = must_copy(builtin->name),
                         .path = scratch_path("mm.c"),
                         .builtin = true};
    write_file(source->path, builtin->text, strlen(builtin->text));
    list_add_lines(&source->flags, builtin->flags);
    if (home_is_installed())
        return;
    source->beside = must_copy(builtin->folder);
    char *const path = path_join(builtin->folder, path_name(builtin->name));
    char *const text = read_file(path, MAX_SOURCE_BYTES, NULL);
    source->changed = text != NULL && strcmp(text, builtin->text) != 0;
    free(text);
    free(path);
}

static char *check_text(const source_t *source)
{
    size_t size = 0;
    char *const text = read_file(source->path, MAX_SOURCE_BYTES + 1, &size);
    char *error = NULL;
    if (text == NULL)
        error = must_format("%s: %s", source->file, strerror(errno));
    else if (size > MAX_SOURCE_BYTES)
        error = must_format("%s is over the limit of %d MiB", source->file, MAX_SOURCE_BYTES >> 20);
    else if (memchr(text, '\0', smaller_of(size, 64)) != NULL)
        error = must_format("%s is a binary file, or is saved as UTF-16. Save it as UTF-8 text",
                            source->file);
    free(text);
    return error;
}

bool source_is_unclear(const char *path, const char *entry)
{
    return entry == NULL && path_is_folder(path) && !folder_has(path, "mm.c");
}

char *source_find(const char *path, const char *entry, const char *handout, source_t *source)
{
    if (path == NULL) {
        find_builtin(source);
        return NULL;
    }
    const char *const name = entry != NULL ? entry : path;
    const bool is_folder = path_is_folder(path);
    *source = (source_t){.name = must_copy(name), .file = must_copy(name)};
    list_add(&source->flags, "-O2");
    /* With --course, a folder is searched as in a class, so that a regrade finds the same file. */
    const bool must_search = is_folder
                                 ? entry != NULL || (handout != NULL && !same_file(path, handout))
                             : entry != NULL ? !path_ends(path, ".c")
                                             : path_is_archive(path);
    if (must_search) {
        char *const error =
            submission_search(path, handout, source_is_unclear(path, entry), source);
        if (error != NULL)
            return error;
    } else if (is_folder) {
        free(source->file);
        source->file = path_join(path, "mm.c");
        source->path = must_copy(source->file);
    } else {
        source->path = must_copy(path);
    }
    source->beside = path_folder(source->path);
    return check_text(source);
}

char *source_text(const source_t *source)
{
    char *const text = read_file(source->path, MAX_SOURCE_BYTES, NULL);
    if (text == NULL)
        err(EXIT_TROUBLE, "cannot read %s", source->file);
    return text;
}

/* A file is for another lab if it contains `word` or `other_word`, and does not contain `ours`. */
typedef struct {
    const char *interface, *word, *other_word, *ours;
} other_lab_t;

static bool is_for(const other_lab_t *lab, const char *text)
{
    return (strstr(text, lab->word) != NULL || strstr(text, lab->other_word) != NULL) &&
           strstr(text, lab->ours) == NULL;
}

char *source_other_lab(const source_t *source)
{
    static const other_lab_t LABS[] = {
        {"Utah's interface (mem_map, mem_unmap)", "mem_map", "mem_unmap", "mem_sbrk("},
        {"Stanford's interface (myinit, mymalloc)", "myinit", "mymalloc", "mm_init"},
        {"MIT's interface (my_init, my_malloc)", "my_init", "my_malloc", "mm_init"},
        {"a version of the lab where mm_init takes a range_t argument", "mm_init(range_t",
         "mm_init (range_t", "mm_init(void)"},
    };
    char *const text =
        source->path != NULL ? read_file(source->path, MAX_SOURCE_BYTES, NULL) : NULL;
    char *message = NULL;
    for (size_t i = 0; text != NULL && message == NULL && i < sizeof LABS / sizeof *LABS; i++)
        if (is_for(&LABS[i], text))
            message = must_format("%s is written for %s, which this driver does not support",
                                  source->file, LABS[i].interface);
    free(text);
    return message;
}

void source_serialize(stream_t stream, source_t *source)
{
    serialize_text(stream, &source->name);
    serialize_text(stream, &source->file);
    serialize_text(stream, &source->path);
    serialize_text(stream, &source->beside);
    serialize_text(stream, &source->note);
    serialize_list(stream, &source->flags);
    SERIALIZE(stream, source->builtin);
    SERIALIZE(stream, source->changed);
}

void source_free(source_t *source)
{
    free(source->name);
    free(source->file);
    free(source->path);
    free(source->beside);
    free(source->note);
    list_free(&source->flags);
}
