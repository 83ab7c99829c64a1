#include "class.h"

#include <err.h>
#include <fnmatch.h>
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

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, 0) == 0;
}

/* Whether this is a name that Moodle, Gradescope, Canvas or Autolab gives to a submission. */
static bool is_submission_name(const char *name)
{
    return matches("*_assignsubmission_*", name) || matches("submission_[0-9]*", name) ||
           matches("*_[0-9][0-9][0-9]*_[0-9][0-9][0-9]*_*", name) || matches("*@*_[0-9]*_*", name);
}

/* Two such names are for one student if they are equal up to the end of their first number. */
static bool is_same_student(const char *a, const char *b)
{
    const size_t text = strcspn(a, "0123456789");
    return strncmp(a, b, text + strspn(a + text, "0123456789") + 1) == 0;
}

/* Whether an entry is a folder that contains the submissions, rather than being a submission. That
 * needs a course system's names for two students as evidence, unless it is the only entry. */
static bool is_outer_folder(const char *path, bool is_only_entry)
{
    list_t names = {0};
    if (folder_has(path, "mm.c") || !folder_list(path, &names))
        return false;
    const char *first = NULL;
    bool has_two = false;
    for (size_t i = 0; i < names.count && !has_two; i++)
        if (is_submission_name(names.items[i])) {
            first = first != NULL ? first : names.items[i];
            has_two = !is_same_student(first, names.items[i]);
        }
    list_free(&names);
    return has_two || (is_only_entry && !is_submission_name(path_name(path)));
}

/* A row's name starts with `prefix`. That has the outer folders which are beside other entries,
 * since such a folder's name may be a student's or a section's. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the outer folders are
static void add_entries(const char *folder, const char *prefix, const char *export, list_t *names,
                        list_t *paths)
{
    list_t entries = {0};
    list_entries(folder, export, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        char *const path = path_join(folder, entries.items[i]);
        char *const name = path_join(prefix, entries.items[i]);
        if (is_outer_folder(path, entries.count == 1)) {
            add_entries(path, entries.count == 1 ? prefix : name, export, names, paths);
        } else {
            list_add(names, name);
            list_add(paths, path);
        }
        free(name);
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
    add_entries(folder, "", export, names, paths);
    if (names->count == 0)
        errx(EXIT_TROUBLE, "%s contains no submissions", export);
    free(folder);
}
