#include "sets.h"

#include <dirent.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config.h"
#include "driver/trace/trace.h"
#include "driver/util.h"

void sets_add(trace_set_t *set, const char *path)
{
    set->paths = must_have(reallocarray(set->paths, set->count + 1, sizeof *set->paths));
    set->paths[set->count++] = must_have(strdup(path));
}

void sets_free(trace_set_t *set)
{
    for (size_t i = 0; i < set->count; i++)
        free(set->paths[i]);
    free(set->paths);
    *set = (trace_set_t){0};
}

static char *join(const char *folder, const char *name)
{
    const size_t length = strlen(folder);
    return must_format("%s%s%s", folder, length == 0 || folder[length - 1] == '/' ? "" : "/", name);
}

/* Adds all of the names, which end with NULL, or none. */
static bool add_whole(trace_set_t *set, const char *folder, const char *const *names)
{
    bool whole = true;
    for (; whole && *names != NULL; names++) {
        char *const path = join(folder, *names);
        whole = access(path, F_OK) == 0;
        sets_add(set, path);
        free(path);
    }
    if (!whole)
        sets_free(set);
    return whole;
}

static bool is_trace(const char *path)
{
    const char *const name = basename(path);
    const char *const extension = strrchr(name, '.');
    struct stat status;
    if (name[0] == '.' || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return false;
    if (extension != NULL)
        return strcasecmp(extension, ".rep") == 0 || strcasecmp(extension, ".script") == 0;
    FILE *const file = fopen(path, "r");
    if (file == NULL)
        return false;
    const bool begins = trace_begins(file);
    fclose(file);
    return begins;
}

static void add_every_trace(trace_set_t *set, const char *folder)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        err(EXIT_TROUBLE, "cannot read the folder %s", folder);
    for (int i = 0; i < count; i++) {
        char *const path = join(folder, entries[i]->d_name);
        if (is_trace(path))
            sets_add(set, path);
        free(path);
        free(entries[i]);
    }
    free(entries);
    if (set->count == 0)
        errx(EXIT_TROUBLE, "no traces in %s", folder);
}

/* Beside the driver where it was built, or under share/ where it is installed. */
static char *find_own_folder(void)
{
    static const char *const PLACES[] = {"traces", "../share/" PROJECT_NAME "/traces"};
    char *const home = realpath("/proc/self/exe", NULL);
    if (home == NULL)
        err(EXIT_TROUBLE, "cannot find the driver's own traces (name a folder with -t)");
    *strrchr(home, '/') = '\0';
    char *folder = NULL;
    for (size_t i = 0; folder == NULL && i < sizeof PLACES / sizeof *PLACES; i++) {
        char *const place = join(home, PLACES[i]);
        folder = realpath(place, NULL);
        free(place);
    }
    if (folder == NULL)
        errx(EXIT_TROUBLE, "no %s or %s in %s (name a folder with -t)", PLACES[0], PLACES[1], home);
    free(home);
    return folder;
}

/* A path below the working folder is shorter to read and to type without that folder's own. */
static const char *shorten(const char *path)
{
    char *const here = getcwd(NULL, 0);
    const size_t length = here != NULL ? strlen(here) : 0;
    const bool below = here != NULL && strncmp(path, here, length) == 0 && path[length] == '/';
    free(here);
    return below ? path + length + 1 : path;
}

char *sets_choose(trace_set_t *set, const char *folder)
{
    static const char *const OWN[] = {DEFAULT_TRACEFILES, NULL};
    static const char *const LAB[] = {LAB_TRACEFILES, NULL};
    char *own_folder = NULL;
    if (folder == NULL) {
        own_folder = find_own_folder();
        folder = shorten(own_folder);
    }
    const char *which = "every trace";
    if (add_whole(set, folder, OWN))
        which = "the default traces";
    else if (add_whole(set, folder, LAB))
        which = "the lab's traces";
    else
        add_every_trace(set, folder);
    char *const description = must_format("%s in %s", which, folder);
    free(own_folder);
    return description;
}
