#include "home.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util.h"

#define INSTALLED "../share/" PROJECT_NAME
#define INSTALLED_TRACES INSTALLED "/traces"
#define KNOWN_FILE "driver/course/rules.sh"

static const char *invoked_as;
static char *program;

/* Finds a program in $PATH, as the shell does. */
static char *search_path(const char *name)
{
    char *const folders = must_copy(getenv("PATH"));
    char *found = NULL;
    for (char *rest = folders, *folder; found == NULL && (folder = strsep(&rest, ":")) != NULL;) {
        char *const path = path_join(folder, name);
        struct stat status;
        if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            found = realpath(path, NULL);
        free(path);
    }
    free(folders);
    return found;
}

void home_find(const char *invocation)
{
    invoked_as = invocation;
    program =
        strchr(invocation, '/') != NULL ? realpath(invocation, NULL) : search_path(invocation);
}

const char *home_invocation(void)
{
    return invoked_as;
}

const char *home_program(void)
{
    return program;
}

/* Returns the first path in `places` that exists, or NULL. The paths are relative to the driver's
 * folder, and the array ends with NULL. */
static char *first_of(const char *const *places)
{
    if (program == NULL)
        return NULL;
    char *const folder = path_folder(program);
    char *found = NULL;
    for (; found == NULL && *places != NULL; places++) {
        char *const path = path_join(folder, *places);
        found = realpath(path, NULL);
        free(path);
    }
    free(folder);
    return found;
}

bool home_is_installed(void)
{
    char *const makefile = first_of((const char *[]){"Makefile", NULL});
    char *const traces = first_of((const char *[]){INSTALLED_TRACES, NULL});
    const bool installed = makefile == NULL && traces != NULL;
    free(makefile);
    free(traces);
    return installed;
}

char *home_traces(void)
{
    return first_of((const char *[]){"traces", INSTALLED_TRACES, NULL});
}

char *home_driver_32(void)
{
    return first_of((const char *[]){"mdriver-32", "../lib/" PROJECT_NAME "/mdriver-32",
                                     BUILD_FOLDER "/mdriver-32", NULL});
}

/* The five paths are for a driver that is in the project's folder, in its build folder, in bin/, in
 * lib/, or anywhere else. */
char *home_file(const char *name)
{
    char *const known = first_of(
        (const char *[]){KNOWN_FILE, "../" KNOWN_FILE, INSTALLED "/" KNOWN_FILE,
                         "../" INSTALLED "/" KNOWN_FILE, SOURCE_FOLDER "/" KNOWN_FILE, NULL});
    if (known == NULL)
        errx(EXIT_TROUBLE,
             "cannot compile without the project's driver/ folder, which is no longer in %s",
             SOURCE_FOLDER);
    char *const path =
        must_format("%.*s%s", (int)(strlen(known) - strlen(KNOWN_FILE)), known, name);
    free(known);
    return path;
}
