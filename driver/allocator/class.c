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

/* For an export with a single entry: whether that entry is a folder that contains the submissions,
 * rather than being the only submission. */
static bool is_outer_folder(const char *path)
{
    const char *const name = path_name(path);
    return path_is_folder(path) && !folder_has(path, "mm.c") &&
           strstr(name, "_assignsubmission_") == NULL &&
           strncmp(name, "submission_", strlen("submission_")) != 0;
}

void class_list(const char *export, list_t *names, list_t *paths)
{
    const bool packed = !path_is_folder(export);
    char *folder = packed ? scratch_folder("class") : must_copy(export);
    const char *const error =
        packed ? archive_unpack(export, folder, (archive_limit_t){folder, MAX_MIB, MAX_FILES})
               : NULL;
    if (error != NULL) {
        scratch_exit_on_problem();
        errx(EXIT_TROUBLE, "%s %s", export, error);
    }
    for (list_entries(folder, export, names); names->count == 1;
         list_entries(folder, export, names)) {
        char *const inner = path_join(folder, names->items[0]);
        const bool is_outer = is_outer_folder(inner);
        free(is_outer ? folder : inner);
        if (!is_outer)
            break;
        folder = inner;
        list_free(names);
    }
    if (names->count == 0)
        errx(EXIT_TROUBLE, "%s contains no submissions", export);
    for (size_t i = 0; i < names->count; i++)
        list_take(paths, path_join(folder, names->items[i]));
    free(folder);
}
