#include "sets.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config.h"
#include "driver/os/home.h"
#include "driver/os/scratch.h"
#include "driver/os/util.h"
#include "trace.h"

enum { MAX_PIPED_BYTES = INT32_MAX };

static char *copy_pipe(const char *path)
{
    FILE *const in = fopen(path, "r");
    if (in == NULL)
        return must_copy(path); /* trace_load will report the error */
    char *const copy = scratch_path("pipe");
    FILE *const out = must_create(copy);
    char bytes[BUFSIZ];
    for (size_t total = 0, size; (size = fread(bytes, 1, sizeof bytes, in)) != 0;) {
        total += size;
        if (total > MAX_PIPED_BYTES)
            errx(EXIT_TROUBLE, "%s is over the limit of 2 GiB for a pipe", path);
        fwrite(bytes, 1, size, out);
    }
    fclose(in);
    must_close(out, copy);
    return copy;
}

void sets_add(trace_set_t *set, const char *path)
{
    struct stat status;
    struct stat input;
    const bool once =
        stat(path, &status) == 0 &&
        (S_ISFIFO(status.st_mode) || (isatty(STDIN_FILENO) && fstat(STDIN_FILENO, &input) == 0 &&
                                      S_ISCHR(status.st_mode) && status.st_rdev == input.st_rdev));
    list_add(&set->paths, path);
    list_take(&set->sources, once ? copy_pipe(path) : must_copy(path));
}

void sets_serialize(stream_t stream, trace_set_t *set)
{
    serialize_list(stream, &set->paths);
    serialize_list(stream, &set->sources);
    SERIALIZE(stream, set->kind);
    serialize_text(stream, &set->folder);
    SERIALIZE(stream, set->intended_kind);
    serialize_list(stream, &set->missing);
    serialize_text(stream, &set->searched);
}

void sets_free(trace_set_t *set)
{
    list_free(&set->paths);
    list_free(&set->sources);
    free(set->folder);
    list_free(&set->missing);
    free(set->searched);
}

/* ---- Known sets ---- */

/* A standard set of traces. `names` ends with NULL. */
typedef struct {
    set_kind_t kind;
    const char *const *names;
} known_set_t;

/* The fraction of the set's traces that are in the folder, from 0 to 1. */
static double fraction_in(const char *folder, known_set_t known)
{
    size_t count = 0;
    size_t held = 0;
    for (; known.names[count] != NULL; count++)
        held += folder_has(folder, known.names[count]);
    return (double)held / (double)count;
}

static void note_missing(trace_set_t *set, known_set_t known)
{
    set->intended_kind = known.kind;
    for (const char *const *name = known.names; *name != NULL; name++)
        if (!folder_has(set->folder, *name))
            list_add(&set->missing, *name);
}

static trace_set_t traces_present(const char *folder, known_set_t known)
{
    trace_set_t set = {.kind = known.kind, .folder = must_copy(folder)};
    for (const char *const *name = known.names; *name != NULL; name++) {
        char *const path = path_join(folder, *name);
        if (folder_has(folder, *name))
            sets_add(&set, path);
        free(path);
    }
    note_missing(&set, known);
    return set;
}

/* ---- Whole folders ---- */

static bool is_trace(const char *path)
{
    const char *const name = path_name(path);
    const char *const extension = strrchr(name, '.');
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return false;
    if (extension != NULL)
        return path_ends(name, ".rep") || path_ends(name, ".script");
    FILE *const file = fopen(path, "r");
    if (file == NULL)
        return false;
    const bool begins = trace_likeness(file) >= LIKE_DAMAGED_TRACE;
    fclose(file);
    return begins;
}

static trace_set_t every_trace(const char *folder)
{
    trace_set_t set = {.kind = SET_EVERY_FILE, .folder = must_copy(folder)};
    list_t names = {0};
    if (!folder_list(folder, &names))
        err(EXIT_TROUBLE, "cannot read the folder %s", folder);
    for (size_t i = 0; i < names.count; i++) {
        char *const path = path_join(folder, names.items[i]);
        if (is_trace(path))
            sets_add(&set, path);
        free(path);
    }
    list_free(&names);
    if (set.paths.count == 0)
        errx(EXIT_TROUBLE, "no traces in %s", folder);
    return set;
}

/* ---- The choice ---- */

/* Makes a path relative if it is inside the working folder, so that it is easier to read and
 * type. */
static const char *shorten(const char *path)
{
    char *const here = getcwd(NULL, 0);
    const size_t length = here != NULL ? strlen(here) : 0;
    const bool below = here != NULL && strncmp(path, here, length) == 0 && path[length] == '/';
    free(here);
    return below ? path + length + 1 : path;
}

static trace_set_t choose_in(const char *folder)
{
    static const char *const OWN[] = {DEFAULT_TRACEFILES, NULL};
    static const char *const LAB[] = {LAB_TRACEFILES, NULL};
    const known_set_t own = {SET_DEFAULT, OWN};
    const known_set_t lab = {SET_LAB, LAB};
    const known_set_t nearest = fraction_in(folder, own) >= fraction_in(folder, lab) ? own : lab;
    const double share = fraction_in(folder, nearest);
    if (share == 1)
        return traces_present(folder, nearest);
    trace_set_t set = every_trace(folder);
    if (share > 0.5)
        note_missing(&set, nearest);
    return set;
}

trace_set_t sets_choose(const char *folder)
{
    if (folder != NULL)
        return choose_in(folder);
    char *const own = home_traces();
    if (own == NULL)
        errx(EXIT_TROUBLE, "cannot find the driver's own traces (name a folder with -t)");
    const trace_set_t set = choose_in(shorten(own));
    free(own);
    return set;
}

static trace_set_t substitute(const char *folder, const char *searched)
{
    trace_set_t set = sets_choose(folder);
    set.searched = must_copy(searched);
    return set;
}

trace_set_t sets_choose_listed(const char *folder, const char *handout,
                               const char *handout_trace_folder, const list_t *handout_traces)
{
    char *const usual = path_join(handout, "traces");
    char *const named = path_join(handout, handout_trace_folder);
    const known_set_t known = {SET_HANDOUT, (const char *const *)handout_traces->items};
    const char *place = folder != NULL ? folder : usual;
    trace_set_t set;
    if (handout_traces->count == 0) {
        set = access(place, F_OK) == 0 || folder != NULL ? every_trace(place)
                                                         : substitute(NULL, place);
    } else {
        if (folder == NULL && fraction_in(named, known) > fraction_in(usual, known))
            place = named;
        set = fraction_in(place, known) >= 0.5 ? traces_present(place, known)
                                               : substitute(folder, place);
    }
    free(named);
    free(usual);
    return set;
}
