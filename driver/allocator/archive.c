/* Neither unzip nor tar writes outside the given folder: they remove or reject a leading "/" and
 * any "..", and they create symbolic links last. */
#include "archive.h"

#include <err.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/os/process.h"
#include "driver/os/scratch.h"

enum { OPEN_FOLDERS = 16 };

/* These are globals because nftw cannot pass extra arguments to its callback. */
static archive_limit_t allowed;
static uint64_t bytes, files;

static int count_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)path, (void)place;
    bytes += type == FTW_F ? (uint64_t)status->st_size : 0;
    return ++files > allowed.files || bytes > (uint64_t)allowed.mib << 20;
}

static bool is_over_limit(void)
{
    bytes = files = 0;
    return nftw(allowed.folder, count_entry, OPEN_FOLDERS, FTW_PHYS) > 0;
}

/* Sets usable permissions, which some archivers leave out, and removes links and special files. */
static int make_plain(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)place;
    if (type == FTW_D || type == FTW_DNR || (type == FTW_F && S_ISREG(status->st_mode)))
        chmod(path, type == FTW_F ? 0600 : 0700);
    else
        unlink(path);
    return type == FTW_DNR; /* the folder was unreadable, so the walk must be repeated */
}

/* $UNZIP stops unzip from asking for a password. BusyBox's unzip would reject -P as an argument. */
static list_t command_for(bool is_zip, const char *archive, const char *folder)
{
    list_t command = {0};
    setenv("UNZIP", "-Pnone", true);
    if (is_zip)
        list_add_each(&command, "unzip", "-qqo", archive, "-d", folder, NULL);
    else
        list_add_each(&command, "tar", "-xof", archive, "-C", folder, NULL);
    return command;
}

/* unzip's exit status is nonzero for warnings as well as for errors. So a zip counts as damaged
 * only if nothing was unpacked, or if the output names a known error. */
static bool is_damaged(bool is_zip, bool succeeded, const char *output, const char *folder)
{
    list_t names = {0};
    folder_list(folder, &names);
    const bool empty = names.count == 0;
    list_free(&names);
    return !succeeded &&
           (!is_zip || empty || strstr(output, "bad CRC") != NULL ||
            strstr(output, "crc error") != NULL || strstr(output, "invalid compressed") != NULL ||
            strstr(output, "inflate error") != NULL || strstr(output, "password") != NULL);
}

char *archive_unpack(const char *archive, const char *folder, archive_limit_t limit)
{
    char *const start = read_file(archive, 2, NULL);
    char *const real = realpath(archive, NULL);
    if (start == NULL || real == NULL)
        err(EXIT_TROUBLE, "cannot read %s", archive);
    const bool is_zip = strcmp(start, "PK") == 0;
    /* Use a link with a simple name. unzip would treat the brackets in "hand-in[1].zip" as a
     * pattern, and tar would treat the text before a colon as a host name. */
    char *const link = scratch_path("archive");
    if (symlink(real, link) != 0)
        err(EXIT_TROUBLE, "cannot write %s", link);

    allowed = limit;
    list_t command = command_for(is_zip, link, folder);
    char *output = NULL;
    const bool succeeded = process_run_until(&command, &output, is_over_limit);
    if (strncmp(output, CANNOT_RUN, strlen(CANNOT_RUN)) == 0 ||
        strstr(output, "Cannot exec") != NULL)
        errx(EXIT_TROUBLE, "cannot read %s without %s: install it", archive,
             is_zip ? "unzip" : "tar and the program that compressed it");
    while (nftw(folder, make_plain, OPEN_FOLDERS, FTW_PHYS) > 0)
        continue;
    char *error = NULL;
    if (is_over_limit())
        error = must_format("is over the limit of %u MiB or %u files when unpacked",
                            (unsigned)limit.mib, (unsigned)limit.files);
    else if (is_damaged(is_zip, succeeded, output, folder))
        error = must_copy("is damaged, has a password, or is not a zip or tar file");
    free(output);
    free(link);
    free(real);
    free(start);
    return error;
}
