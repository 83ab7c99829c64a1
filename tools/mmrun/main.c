/* mmrun: runs a program with mm.c as its malloc. docs/mmrun.md is the manual.
 *
 * This command only prepares the environment and then calls exec, so it does not have to forward
 * signals, job control or the exit status. The real work is done by a library that the dynamic
 * loader preloads into the program. To read that library, start at preload/serve.h. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/os/size.h"
#include "environment.h"
#include "output.h"
#include "program.h"
#include "settings.h"

/* The options that are not passed to the library. */
typedef struct {
    bool plain;
    const char *trace; /* or NULL */
} Options;

static void print_usage(void)
{
    printf("usage: mmrun [OPTION...] -- PROGRAM [ARG...]\n"
           "Runs PROGRAM with mm.c as its malloc. Stops PROGRAM if it misuses the heap.\n"
           "\n"
           "  --plain           run at full speed, without checking for misuse\n"
           "  --leaks           at exit, list unfreed blocks and where they were allocated\n"
           "  --limit SIZE      limit the memory that malloc may use, such as 500K or 64M\n"
           "  --record OUT.rep  write the allocation calls to a trace file for mdriver\n"
           "  -h, --help        print this help\n"
           "  --version         print the version\n");
}

/* Stores the library's options in `settings`, and returns the other options. */
static Options parse_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"leaks", no_argument, NULL, 'l'},
        {"limit", required_argument, NULL, 'm'},
        {"record", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {"plain", no_argument, NULL, 'p'},
        {NULL, 0, NULL, 0},
    };
    Options chosen = {0};
    settings.limit = NO_LIMIT;
    for (int option; (option = getopt_long(argc, argv, "+h", options, NULL)) != -1;) {
        switch (option) {
        case 'l':
            settings.leaks = true;
            break;
        case 'm':
            settings.limit = size_from_text(optarg, NO_LIMIT);
            if (settings.limit == 0)
                errx(EXIT_MMRUN_FAILED, "--limit takes a size such as 500K or 64M, not '%s'",
                     optarg);
            break;
        case 'r':
            chosen.trace = optarg;
            break;
        case 'p':
            chosen.plain = true;
            break;
        case 'h':
            print_usage();
            exit(EXIT_SUCCESS);
        case 'v':
            puts("mmrun " PROJECT_VERSION);
            exit(EXIT_SUCCESS);
        default:
            errx(EXIT_MMRUN_FAILED, "try mmrun --help");
        }
    }
    if (optind == argc)
        errx(EXIT_MMRUN_FAILED, "no program given; try mmrun --help");
    if (chosen.plain && (settings.leaks || chosen.trace != NULL))
        errx(EXIT_MMRUN_FAILED, "--plain cannot be used with --leaks or --record");
    return chosen;
}

/* Puts `item` first in a variable that holds a list. */
static void prepend(const char *variable, const char *item)
{
    const char *const rest = getenv(variable);
    const bool alone = rest == NULL || *rest == '\0';
    char *list = NULL;
    if (asprintf(&list, "%s%s%s", item, alone ? "" : ":", alone ? "" : rest) < 0 ||
        setenv(variable, list, true) != 0)
        err(EXIT_MMRUN_FAILED, "cannot set %s", variable);
    free(list);
}

/* The library's path relative to this executable is the same in the build folder and when
 * installed. */
static void preload_library(bool plain)
{
    char self[PATH_MAX];
    char library[2 * PATH_MAX];
    if (realpath("/proc/self/exe", self) == NULL)
        err(EXIT_MMRUN_FAILED, "cannot find its own executable through /proc/self/exe");
    snprintf(library, sizeof library, "%s/lib/" PROJECT_NAME "/" LIBRARY_PREFIX "%s.so",
             dirname(dirname(self)), plain ? "-plain" : "");
    if (access(library, R_OK) != 0)
        err(EXIT_MMRUN_FAILED, "cannot read its library %s", library);
    if (strpbrk(library, ":;") != NULL)
        errx(EXIT_MMRUN_FAILED,
             "cannot preload %s: the path contains ':' or ';'; move mmrun to another folder",
             library);

    if (strchr(library, ' ') == NULL) {
        prepend("LD_PRELOAD", library);
    } else { /* a space would split LD_PRELOAD, but not LD_LIBRARY_PATH */
        prepend("LD_PRELOAD", strrchr(library, '/') + 1);
        prepend("LD_LIBRARY_PATH", dirname(library));
    }
}

static _Noreturn void cannot_run(const char *program)
{
    const int error = errno;
    const int status = error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    if (status == EXIT_NOT_FOUND && strchr(program, '/') != NULL && access(program, F_OK) == 0)
        warnx("%s: the file exists, but its interpreter or dynamic loader was not found", program);
    else
        warnx("%s: %s", program, strerror(error));
    output_remove_if_new();
    exit(status);
}

int main(int argc, char **argv)
{
    const Options options = parse_options(argc, argv);
    char **const command = argv + optind;

    char program[PATH_MAX];
    if (!program_find(command[0], program))
        cannot_run(command[0]);
    program_require_supported(program);

    environment_drop_libraries(); /* if mmrun runs under another mmrun, the inner one is used */
    preload_library(options.plain);
    if (!options.plain)
        settings.report = save_file(STDERR_FILENO);
    if (options.trace != NULL)
        output_open(options.trace, command);
    settings.pid = getpid();
    if (!settings_export() || (options.plain && setenv(PROGRAM_VARIABLE, program, true) != 0))
        err(EXIT_MMRUN_FAILED, "cannot set an environment variable");
    execvp(program, command);
    cannot_run(program);
}
