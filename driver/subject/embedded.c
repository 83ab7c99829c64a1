#include "embedded.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/host/scratch.h"
#include "driver/util.h"

const char *embedded_about_builtin(const char *name)
{
    for (const embedded_t *file = embedded_builtin; file->name != NULL; file++)
        if (strcmp(file->name, name) == 0)
            return (const char *)file->bytes;
    return NULL;
}

static void unpack(const char *root, const embedded_t *file)
{
    char *const path = path_join(root, file->name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')) != NULL;) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    write_file(path, file->bytes, file->size);
    free(path);
}

char *embedded_kit_path(const char *name)
{
    static char *root;
    if (root == NULL) {
        root = scratch_folder("kit");
        for (const embedded_t *file = embedded_kit; file->name != NULL; file++)
            unpack(root, file);
    }
    return must_format("%s/driver/subject/kit/%s", root, name);
}
