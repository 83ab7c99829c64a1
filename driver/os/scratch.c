#include "scratch.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util.h"

enum { OPEN_FOLDERS = 16, MIN_SPACE_BYTES = 2 << 20 /* more than a build needs */ };

static char *root;
static pid_t owner;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void scratch_remove(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void remove_root(void)
{
    if (getpid() == owner)
        scratch_remove(root);
}

/* Starts a process that removes the folder after all the driver's processes have ended. They all
 * inherit the write end of a pipe, so the remover only has to wait for end of file. */
static void start_remover(void)
{
    int ends[2];
    const pid_t pid = pipe(ends) == 0 ? fork() : -1;
    if (pid < 0)
        err(EXIT_TROUBLE, "cannot start a process");
    close(ends[pid == 0]);
    if (pid != 0)
        return;
    setsid(); /* so that Ctrl-C does not kill the remover */
    for (int descriptor = 0; descriptor < ends[0]; descriptor++)
        close(descriptor);
    char byte;
    owner = read(ends[0], &byte, 1) == 0 ? getpid() : 0;
    remove_root();
    _exit(EXIT_SUCCESS);
}

void scratch_open(const char *shared_root)
{
    free(root);
    root = must_copy(shared_root);
    if (root != NULL)
        return;
    const char *const chosen = getenv("TMPDIR");
    const char *const parent = chosen != NULL && *chosen != '\0' ? chosen : "/tmp";
    char *const pattern = must_format("%s/mdriver-XXXXXX", parent);
    if (mkdtemp(pattern) == NULL || (root = realpath(pattern, NULL)) == NULL)
        err(EXIT_TROUBLE, "cannot make a folder in %s (set TMPDIR to use another folder)", parent);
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

/* Tries to write the file and to map it as code. Returns NULL, or the name of the step that failed,
 * with errno set. */
static const char *try_file(int file)
{
    static const char PAGE[4096];
    for (size_t bytes = 0; bytes < MIN_SPACE_BYTES; bytes += sizeof PAGE)
        if (file < 0 || write(file, PAGE, sizeof PAGE) < 0)
            return "write";
    void *const code = mmap(NULL, sizeof PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
    if (code == MAP_FAILED) // NOLINT(performance-no-int-to-ptr)
        return "run programs";
    munmap(code, sizeof PAGE);
    return NULL;
}

const char *scratch_problem(void)
{
    static char message[PATH_MAX];
    char *const path = scratch_path("test");
    const int file = open(path, O_RDWR | O_CREAT, 0600);
    const char *const failed = try_file(file);
    if (failed != NULL)
        snprintf(message, sizeof message, "cannot %s in %s: %s (set TMPDIR to use another folder)",
                 failed, root, strerror(errno));
    if (file >= 0)
        close(file);
    unlink(path);
    free(path);
    return failed != NULL ? message : NULL;
}

void scratch_exit_on_problem(void)
{
    const char *const problem = scratch_problem();
    if (problem != NULL)
        errx(EXIT_TROUBLE, "%s", problem);
}
