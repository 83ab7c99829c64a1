#include "scratch.h"

#include <err.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util.h"

enum { OPEN_FOLDERS = 16 };

static char *root;
static pid_t owner;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

static void remove_root(void)
{
    if (getpid() == owner)
        nftw(root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* Every process of the run inherits a pipe's open end. This one removes the folder when the last
 * has gone. */
static void start_remover(void)
{
    int ends[2];
    const pid_t pid = pipe(ends) == 0 ? fork() : -1;
    if (pid < 0)
        err(EXIT_TROUBLE, "cannot start a process");
    close(ends[pid == 0]);
    if (pid != 0)
        return;
    setsid(); /* out of reach of Ctrl-C */
    for (int descriptor = 0; descriptor < ends[0]; descriptor++)
        close(descriptor);
    char byte;
    owner = read(ends[0], &byte, 1) == 0 ? getpid() : 0;
    remove_root();
    _exit(EXIT_SUCCESS);
}

void scratch_open(const char *shared_root)
{
    root = must_copy(shared_root);
    if (root != NULL)
        return;
    const char *const chosen = getenv("TMPDIR");
    const char *const parent = chosen != NULL && *chosen != '\0' ? chosen : "/tmp";
    char *const pattern = must_format("%s/mdriver-XXXXXX", parent);
    if (mkdtemp(pattern) == NULL || (root = realpath(pattern, NULL)) == NULL)
        err(EXIT_TROUBLE, "cannot make a folder in %s (TMPDIR names another place)", parent);
    free(pattern);
    start_remover();
    owner = getpid();
    atexit(remove_root);
}

const char *scratch_root(void)
{
    return root;
}

char *scratch_path(const char *name)
{
    static unsigned count;
    return must_format("%s/%ld.%d.%u-%s", root, (long)getpid(), NATIVE_BITS, count++, name);
}

char *scratch_folder(const char *name)
{
    char *const path = scratch_path(name);
    if (mkdir(path, 0700) != 0)
        err(EXIT_TROUBLE, "cannot make %s", path);
    return path;
}
