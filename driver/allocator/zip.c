#include "zip.h"

#include <err.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/os/process.h"
#include "driver/os/scratch.h"

enum { OPEN_FOLDERS = 16 };

/* nftw gives its visitor no argument of ours. */
static struct {
    size_t prefix;
    int depth;
    list_t paths;
} nearest;

static int visit(const char *path, const struct stat *status, int type, struct FTW *place)
{
    if (type == FTW_D || type == FTW_DNR)
        chmod(path, 0700); /* some archivers leave out permissions */
    if (!S_ISREG(status->st_mode))
        return 0;
    chmod(path, 0600);
    const char *const inner = path + nearest.prefix;
    const bool hidden = strstr(inner, "/__MACOSX/") != NULL || strstr(inner, "/.") != NULL;
    if (hidden || strcasecmp(path + place->base, "mm.c") != 0 || place->level > nearest.depth)
        return 0;
    if (place->level < nearest.depth)
        list_free(&nearest.paths);
    nearest.depth = place->level;
    list_add(&nearest.paths, inner + 1);
    return 0;
}

/* unzip would take the brackets in "hand-in[1].zip" for a pattern. */
static char *plain_name_for(const char *archive)
{
    char *const real = realpath(archive, NULL);
    char *const link = scratch_path("hand-in.zip");
    if (real == NULL || symlink(real, link) != 0)
        err(EXIT_TROUBLE, "cannot read %s", archive);
    free(real);
    return link;
}

/* unzip's status does not tell a warning from an error that matters, so what it leaves decides. A
 * damaged member is left too, though. The variable keeps it from asking for a password, and
 * BusyBox's would refuse that as an option. */
static char *unpack(const char *archive, const char *folder, bool *clean)
{
    list_t command = {0};
    char *output = NULL;
    setenv("UNZIP", "-Pnone", true);
    list_add_each(&command, "unzip", "-qqo", NULL);
    list_take(&command, plain_name_for(archive));
    list_add_each(&command, "-d", folder, NULL);
    *clean = process_run(&command, &output);
    return output;
}

char *zip_find_allocator(const char *archive, const char *folder, char **error)
{
    bool clean = false;
    char *const output = unpack(archive, folder, &clean);
    nearest.prefix = strlen(folder);
    nearest.depth = INT_MAX;
    nftw(folder, visit, OPEN_FOLDERS, FTW_PHYS);

    char *found = NULL;
    if (strncmp(output, CANNOT_RUN, strlen(CANNOT_RUN)) == 0)
        errx(EXIT_TROUBLE, "cannot read %s without unzip: install it", archive);
    if (strstr(output, "bad CRC") != NULL || strstr(output, "crc error") != NULL ||
        strstr(output, "invalid compressed") != NULL || strstr(output, "inflate error") != NULL ||
        (nearest.paths.count == 0 && !clean))
        *error = must_format("%s is damaged, has a password or is not a zip", archive);
    else if (nearest.paths.count == 0)
        *error = must_format("%s holds no mm.c", archive);
    else if (nearest.paths.count > 1)
        *error = must_format("%s holds both %s and %s: leave one out", archive,
                             nearest.paths.items[0], nearest.paths.items[1]);
    else
        found = must_copy(nearest.paths.items[0]);
    list_free(&nearest.paths);
    free(output);
    return found;
}
