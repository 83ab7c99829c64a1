#include "options.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/shared/size.h"
#include "driver/subject/optional.h"
#include "util.h"

enum { DEFAULT_TIMEOUT = 5, MAX_TIMEOUT = 24 * 60 * 60 };

static const char USAGE[] =
    "Usage: mdriver [OPTION]... [FILE]...\n"
    "Replays traces through mm.c, checks every answer, and scores space and speed.\n"
    "\n"
    "Traces\n"
    "  -f, --file FILE     run this trace instead of a set; may be repeated\n"
    "  -t, --traces DIR    run the set of traces in this folder\n"
    "      --heap SIZE     let the heap grow to SIZE bytes (K, M and G multiply by 1024)\n"
    "      --timeout SECS  fail a trace when one call takes this long (default 5)\n"
    "Output\n"
    "  -v, --verbose       print a table with a row for each trace\n"
    "  -V, --progress      print that table, and a line as each trace starts\n"
    "  -g, --grade         end with the two lines that grading scripts read\n"
    "  -a, --no-team       do not check or print the team\n"
    "      --json          print one JSON document, and all else on standard error\n"
    "      --map OUT.svg   draw the heap over time, for one trace\n"
    "Speed\n"
    "  -l, --libc          print the table for libc's malloc too\n"
    "      --vs LIB        time the allocator in this shared library too; may be repeated\n"
    "      --touch         write and read the payloads while timing\n"
    "Debugging\n"
    "      --check[=N]     call mm_check after every request, or every Nth\n"
    "      --shrink OUT    cut the first failing trace down to a few requests\n"
    "      --no-fork       run the traces in this process, for a debugger\n"
    "      --break LINE    trap just before this line's request; implies --no-fork\n"
    "\n"
    "  -h, --help          print this help\n"
    "      --version       print the version\n"
    "\n"
    "Exit status: 0 if all is well, 1 if the allocator failed (0 with -g), 2 for a bad option or\n"
    "file.\n";

enum { HEAP = 256, TIMEOUT, JSON, MAP, VS, TOUCH, CHECK, SHRINK, NO_FORK, BREAK, VERSION };

static const struct option LONG_OPTIONS[] = {
    {"file", required_argument, NULL, 'f'},
    {"traces", required_argument, NULL, 't'},
    {"heap", required_argument, NULL, HEAP},
    {"timeout", required_argument, NULL, TIMEOUT},
    {"verbose", no_argument, NULL, 'v'},
    {"progress", no_argument, NULL, 'V'},
    {"grade", no_argument, NULL, 'g'},
    {"no-team", no_argument, NULL, 'a'},
    {"json", no_argument, NULL, JSON},
    {"map", required_argument, NULL, MAP},
    {"libc", no_argument, NULL, 'l'},
    {"vs", required_argument, NULL, VS},
    {"touch", no_argument, NULL, TOUCH},
    {"check", optional_argument, NULL, CHECK},
    {"shrink", required_argument, NULL, SHRINK},
    {"no-fork", no_argument, NULL, NO_FORK},
    {"break", required_argument, NULL, BREAK},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

static uint32_t parse_count(const char *option, const char *text)
{
    char *end = NULL;
    const long long count = strtoll(text, &end, 10);
    if (*end != '\0' || count < 1 || count > UINT32_MAX)
        errx(EXIT_TROUBLE, "%s needs a whole number from 1 up, not '%s'", option, text);
    return (uint32_t)count;
}

static double parse_seconds(const char *text)
{
    char *end = NULL;
    const double seconds = strtod(text, &end);
    if (*end != '\0' || !(seconds > 0 && seconds <= MAX_TIMEOUT))
        errx(EXIT_TROUBLE, "--timeout needs seconds, above 0 and up to %d, not '%s'", MAX_TIMEOUT,
             text);
    return seconds;
}

static size_t parse_size(const char *text)
{
    const size_t bytes = size_from_text(text, PTRDIFF_MAX);
    if (bytes == 0)
        errx(EXIT_TROUBLE,
             "--heap needs a size that this build can address, such as 65536, 64K or 1G, not '%s'",
             text);
    return bytes;
}

static void apply(options_t *options, int option, const char *argument)
{
    plan_t *const plan = &options->plan;
    switch (option) {
    case 1: /* a file with no -f before it */
    case 'f':
        sets_add(&options->traces, argument);
        break;
    case 't':
        options->folder = argument;
        break;
    case HEAP:
        plan->heap_limit = parse_size(argument);
        break;
    case TIMEOUT:
        plan->timeout = parse_seconds(argument);
        break;
    case 'V':
        options->show_progress = options->show_table = true;
        break;
    case 'v':
        options->show_table = true;
        break;
    case 'g':
        options->grade = true;
        break;
    case 'a':
        options->skip_team = true;
        break;
    case JSON:
        options->json = true;
        break;
    case MAP:
        options->map_path = argument;
        break;
    case 'l':
        options->show_libc = true;
        break;
    case VS:
        if (options->peer_count == MAX_PEERS)
            errx(EXIT_TROUBLE, "--vs may be given at most %d times", MAX_PEERS);
        options->peers[options->peer_count++] = argument;
        break;
    case TOUCH:
        plan->touch = true;
        break;
    case CHECK:
        plan->check_every = argument != NULL ? parse_count("--check", argument) : 1;
        break;
    case SHRINK:
        options->shrink_path = argument;
        break;
    case BREAK:
        plan->break_line = parse_count("--break", argument);
        plan->in_process = true;
        break;
    case NO_FORK:
        plan->in_process = true;
        break;
    case 'h':
        fputs(USAGE, stdout);
        exit(EXIT_SUCCESS);
    case VERSION:
        puts("mdriver (" PROJECT_NAME ") " PROJECT_VERSION);
        exit(EXIT_SUCCESS);
    default: /* getopt has said what is wrong */
        errx(EXIT_TROUBLE, "try '%s --help'", program_invocation_name);
    }
}

void options_parse(options_t *options, int argc, char **argv)
{
    *options = (options_t){.plan = {.timeout = DEFAULT_TIMEOUT}};
    for (int option; (option = getopt_long(argc, argv, "-f:t:vVgalh", LONG_OPTIONS, NULL)) != -1;)
        apply(options, option, optarg);
    while (optind < argc) /* after "--" */
        sets_add(&options->traces, argv[optind++]);

    if (options->shrink_path != NULL && options->plan.in_process)
        errx(EXIT_TROUBLE, "--shrink needs a process for each attempt: leave out --no-fork and "
                           "--break");
    if (options->plan.check_every != 0 && optional_mm_check == NULL)
        errx(EXIT_TROUBLE, "--check needs a non-static 'int mm_check(void)', and this allocator "
                           "has none");
}

static bool same_file(const char *a, const char *b)
{
    struct stat x;
    struct stat y;
    if (a == NULL || b == NULL)
        return false;
    return strcmp(a, b) == 0 ||
           (stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino);
}

void options_check_outputs(const options_t *options)
{
    const trace_set_t *const traces = &options->traces;
    if (options->map_path != NULL && traces->count != 1)
        errx(EXIT_TROUBLE, "--map draws one trace: name it with -f");
    if (same_file(options->map_path, options->shrink_path))
        errx(EXIT_TROUBLE, "--map and --shrink need a file each");
    for (size_t i = 0; i < traces->count; i++)
        if (same_file(traces->paths[i], options->map_path) ||
            same_file(traces->paths[i], options->shrink_path))
            errx(EXIT_TROUBLE, "the output would overwrite the trace %s", traces->paths[i]);
}
