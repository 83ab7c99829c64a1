#include "class.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "archive.h"
#include "driver/os/scratch.h"

enum { MAX_MIB = 16 * 1024, MAX_FILES = 1000 * 1000 };

static void list_entries(const char *folder, const char *export, list_t *names)
{
    list_t all = {0};
    if (!folder_list(folder, &all))
        err(EXIT_TROUBLE, "cannot read %s", export);
    for (size_t i = 0; i < all.count; i++)
        if (strcmp(all.items[i], "submission_metadata.yml") != 0) /* added by Gradescope */
            list_add(names, all.items[i]);
    list_free(&all);
}

/* Whether this is a name that Moodle or Gradescope gives to one student's folder. */
static bool is_submission_name(const char *name)
{
    return strstr(name, "_assignsubmission_") != NULL ||
           strncmp(name, "submission_", strlen("submission_")) == 0;
}

/* Whether an entry is a folder that contains the submissions, rather than being a submission. That
 * needs the names of a course system as evidence, unless it is the only entry. */
static bool is_outer_folder(const char *path, bool is_only_entry)
{
    list_t names = {0};
    if (folder_has(path, "mm.c") || is_submission_name(path_name(path)) ||
        !folder_list(path, &names))
        return false;
    size_t submissions = 0;
    for (size_t i = 0; i < names.count; i++)
        submissions += is_submission_name(names.items[i]);
    list_free(&names);
    return is_only_entry || submissions > 1;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the outer folders are
static void add_entries(const char *folder, const char *export, list_t *names, list_t *paths)
{
    list_t entries = {0};
    list_entries(folder, export, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        char *const path = path_join(folder, entries.items[i]);
        if (is_outer_folder(path, entries.count == 1)) {
            add_entries(path, export, names, paths);
        } else {
            list_add(names, entries.items[i]);
            list_add(paths, path);
        }
        free(path);
    }
    list_free(&entries);
}

void class_list(const char *export, list_t *names, list_t *paths)
{
    const bool packed = !path_is_folder(export);
    char *const folder = packed ? scratch_folder("class") : must_copy(export);
    const char *const error =
        packed ? archive_unpack(export, folder, (archive_limit_t){folder, MAX_MIB, MAX_FILES})
               : NULL;
    if (error != NULL) {
        scratch_exit_on_problem();
        errx(EXIT_TROUBLE, "%s %s", export, error);
    }
    add_entries(folder, export, names, paths);
    if (names->count == 0)
        errx(EXIT_TROUBLE, "%s contains no submissions", export);
    free(folder);
}
