/* mmrun: runs a program with its heap served by mm.c. docs/mmrun.md is the manual.
 *
 * This command only prepares the environment and then becomes the program, so that signals, job
 * control and the exit status need no passing on. The work is done by the library that it has the
 * dynamic loader put in front of libc: guard.c is the place to start reading that. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/shared/size.h"
#include "program.h"
#include "settings.h"

static void print_usage(void)
{
    printf("usage: mmrun [OPTION...] -- PROGRAM [ARG...]\n"
           "Runs PROGRAM with its heap served by mm.c, and stops it if it misuses the heap.\n"
           "\n"
           "  --leaks           at exit, list what was never freed, by allocation site\n"
           "  --limit SIZE      cap the heap, as in 500K or 64M (default and most: %zuG)\n"
           "  --record OUT.rep  write the program's calls as a trace for mdriver\n"
           "  -h, --help        print this help\n"
           "  --version         print the version\n",
           LARGEST_HEAP >> 30);
}

/* Fills in the settings that options give. Returns --record's file, or NULL. */
static const char *parse_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"leaks", no_argument, NULL, 'l'},        {"limit", required_argument, NULL, 'm'},
        {"record", required_argument, NULL, 'r'}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},      {NULL, 0, NULL, 0},
    };
    const char *trace = NULL;
    settings.limit = LARGEST_HEAP;
    for (int option; (option = getopt_long(argc, argv, "+h", options, NULL)) != -1;) {
        switch (option) {
        case 'l':
            settings.leaks = true;
            break;
        case 'm':
            settings.limit = size_from_text(optarg, LARGEST_HEAP);
            if (settings.limit == 0)
                errx(EXIT_MMRUN_FAILED, "--limit takes a size from 1 to %zuG, not '%s'",
                     LARGEST_HEAP >> 30, optarg);
            break;
        case 'r':
            trace = optarg;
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
    return trace;
}

/* Puts `item` first in a variable that holds a list. */
static void prepend(const char *variable, const char *item)
{
    const char *const rest = getenv(variable);
    const bool alone = rest == NULL || *rest == '\0';
    char *list = NULL;
    if (asprintf(&list, "%s%s%s", item, alone ? "" : ":", alone ? "" : rest) < 0 ||
        setenv(variable, list, true) != 0)
        err(EXIT_MMRUN_FAILED, "%s", variable);
    free(list);
}

/* The library lies at the same place from this executable whether built or installed. */
static void preload_library(void)
{
    char self[PATH_MAX];
    char library[2 * PATH_MAX];
    if (realpath("/proc/self/exe", self) == NULL)
        err(EXIT_MMRUN_FAILED, "/proc/self/exe");
    snprintf(library, sizeof library, "%s/lib/" PROJECT_NAME "/libmmrun.so",
             dirname(dirname(self)));
    if (access(library, R_OK) != 0)
        err(EXIT_MMRUN_FAILED, "%s", library);
    if (strpbrk(library, ":;") != NULL)
        errx(EXIT_MMRUN_FAILED, "%s: the loader takes no path with ':' or ';' in it", library);

    if (strchr(library, ' ') == NULL) {
        prepend("LD_PRELOAD", library);
    } else { /* a space would split LD_PRELOAD, but not LD_LIBRARY_PATH */
        prepend("LD_PRELOAD", strrchr(library, '/') + 1);
        prepend("LD_LIBRARY_PATH", dirname(library));
    }
}

/* Copies standard error to a descriptor above those that programs use, or close in a loop. */
static void keep_stderr(void)
{
    enum { USUAL_LIMIT = 1024 };
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    const int lowest = files.rlim_max > USUAL_LIMIT ? USUAL_LIMIT : (int)files.rlim_max - 1;
    settings.report_fd = fcntl(STDERR_FILENO, F_DUPFD, lowest);
    settings.report_file = file_identity(settings.report_fd);
    setrlimit(RLIMIT_NOFILE, &files);
}

/* Leaves an empty file, and a path to it that holds wherever the program goes. */
static void create_trace(const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        errx(EXIT_MMRUN_FAILED, "cannot write %s: a trace must be a regular file", path);
    const int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, DEFFILEMODE);
    if (fd < 0 || close(fd) != 0 || realpath(path, settings.trace) == NULL)
        err(EXIT_MMRUN_FAILED, "cannot write %s", path);
}

static _Noreturn void cannot_run(const char *program)
{
    err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s", program);
}

int main(int argc, char **argv)
{
    const char *const trace = parse_options(argc, argv);
    char **const command = argv + optind;

    char program[PATH_MAX];
    if (!program_find(command[0], program))
        cannot_run(command[0]);
    const char *const obstacle = program_obstacle(program);
    if (obstacle != NULL)
        errx(EXIT_MMRUN_FAILED, "cannot check %s: %s", program, obstacle);

    preload_library();
    keep_stderr();
    if (trace != NULL)
        create_trace(trace);
    settings.pid = getpid();
    if (!settings_export())
        err(EXIT_MMRUN_FAILED, "setenv");
    execvp(program, command);
    cannot_run(program);
}
