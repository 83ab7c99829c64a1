#include "options.h"

#include <err.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "driver/os/home.h"
#include "driver/os/output.h"
#include "driver/os/size.h"
#include "driver/os/util.h"

enum { DEFAULT_TIMEOUT = 5, DEFAULT_BUDGET = 60, MAX_SECONDS = 24 * 60 * 60 };

static const char USAGE[] =
    "Usage: mdriver [OPTION]... [ALLOCATOR]... [TRACE]...\n"
    "Replays traces through allocators, checks every answer, and scores space and speed.\n"
    "An ALLOCATOR is a .c file, a .zip, or a folder with an mm.c. The default is the one that "
    "make\n"
    "built in; but an installed driver takes this folder's mm.c, if there is one.\n"
    "\n"
    "Allocators\n"
    "      --course DIR    judge every allocator by the handout in this folder\n"
    "      --bits N        build as 32-bit or as 64-bit alone, instead of finding the size\n"
    "      --budget SECS   fail an allocator that takes this long in all (for several, 60)\n"
    "      --rules         only name each breach of the course's rules, and fail if there is one\n"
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
    "      --csv           likewise, a row of CSV for each allocator\n"
    "      --why           say where the memory and the time went\n"
    "      --map OUT.svg   draw the heap over time, for one trace\n"
    "Speed\n"
    "  -l, --libc          print the table for libc's malloc too\n"
    "      --vs LIB        time the allocator in this shared library too; may be repeated\n"
    "      --touch         write and read the payloads while timing\n"
    "Debugging\n"
    "      --check[=N]     call the allocator's checker after every request, or every Nth\n"
    "      --shrink OUT    cut the first failing trace down to a few requests\n"
    "      --debug         compile the allocator without optimisation\n"
    "      --no-fork       run the traces in this process, for a debugger\n"
    "      --break LINE    trap just before this line's request; implies --no-fork\n"
    "\n"
    "  -h, --help          print this help\n"
    "      --version       print the version\n"
    "\n"
    "Exit status: 0 if all is well, 1 if the allocator failed (0 with -g), 2 for a bad option or\n"
    "file.\n";

enum {
    OPERAND = 1,
    COURSE = 256,
    BITS,
    BUDGET,
    RULES,
    CSV,
    DEBUG_BUILD,
    HEAP,
    TIMEOUT,
    JSON,
    MAP,
    VS,
    TOUCH,
    CHECK,
    SHRINK,
    WHY,
    NO_FORK,
    BREAK,
    VERSION
};

static const struct option LONG_OPTIONS[] = {
    {"course", required_argument, NULL, COURSE},
    {"bits", required_argument, NULL, BITS},
    {"budget", required_argument, NULL, BUDGET},
    {"rules", no_argument, NULL, RULES},
    {"csv", no_argument, NULL, CSV},
    {"debug", no_argument, NULL, DEBUG_BUILD},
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
    {"why", no_argument, NULL, WHY},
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

static double parse_seconds(const char *option, const char *text)
{
    char *end = NULL;
    const double seconds = strtod(text, &end);
    if (*end != '\0' || !(seconds > 0 && seconds <= MAX_SECONDS))
        errx(EXIT_TROUBLE, "%s needs seconds, above 0 and up to %d, not '%s'", option, MAX_SECONDS,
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

static uint32_t parse_bits(const char *text)
{
    if (strcmp(text, "32") != 0 && strcmp(text, "64") != 0)
        errx(EXIT_TROUBLE, "--bits needs 32 or 64, not '%s'", text);
    const uint32_t bits = parse_count("--bits", text);
    if (bits > NATIVE_BITS)
        errx(EXIT_TROUBLE, "--bits 64 needs a 64-bit driver: run make without BITS=32");
    return bits;
}

static bool is_allocator(const char *operand)
{
    if (*operand != '\0' && path_holds(operand, "."))
        return path_holds(operand, "mm.c");
    return path_ends(operand, ".c") || path_ends(operand, ".zip");
}

static void apply(options_t *options, int option, const char *argument)
{
    switch (option) {
    case OPERAND:
        list_add(is_allocator(argument) ? &options->allocators : &options->traces, argument);
        break;
    case 'f':
        list_add(&options->traces, argument);
        break;
    case COURSE:
        options->course = argument;
        break;
    case BITS:
        options->bits = parse_bits(argument);
        break;
    case BUDGET:
        options->budget = parse_seconds("--budget", argument);
        break;
    case RULES:
        options->rules_only = true;
        break;
    case CSV:
        options->csv = true;
        break;
    case DEBUG_BUILD:
        options->debug = true;
        break;
    case 't':
        options->folder = argument;
        break;
    case HEAP:
        options->heap_limit = parse_size(argument);
        break;
    case TIMEOUT:
        options->timeout = parse_seconds("--timeout", argument);
        options->timeout_given = true;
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
        if (options->peers.count == MAX_PEERS)
            errx(EXIT_TROUBLE, "--vs may be given at most %d times", MAX_PEERS);
        list_add(&options->peers, argument);
        break;
    case TOUCH:
        options->touch = true;
        break;
    case CHECK:
        options->check_every = argument != NULL ? parse_count("--check", argument) : 1;
        break;
    case WHY:
        options->why = true;
        break;
    case SHRINK:
        options->shrink_path = argument;
        break;
    case BREAK:
        options->break_line = parse_count("--break", argument);
        options->no_fork = true;
        break;
    case NO_FORK:
        options->no_fork = true;
        break;
    case 'h':
        fputs(USAGE, stdout);
        exit(EXIT_SUCCESS);
    case VERSION:
        puts("mdriver (" PROJECT_NAME ") " PROJECT_VERSION);
        exit(EXIT_SUCCESS);
    default: /* getopt has said what is wrong */
        errx(EXIT_TROUBLE, "try '%s --help'", home_invocation());
    }
}

/* The first option that makes sense for only one allocator, or NULL. */
static const char *option_for_one(const options_t *options)
{
    return options->map_path != NULL      ? "--map"
           : options->shrink_path != NULL ? "--shrink"
           : options->no_fork             ? "--no-fork or --break"
           : options->rules_only          ? "--rules"
           : options->grade               ? "-g"
                                          : NULL;
}

static void check_combination(const options_t *options)
{
    if (options->shrink_path != NULL && options->no_fork)
        errx(EXIT_TROUBLE, "--shrink needs a process for each attempt: leave out --no-fork and "
                           "--break");
    if (options->rules_only && options->traces.count != 0)
        errx(EXIT_TROUBLE, "--rules takes an allocator and no trace, but %s is not one",
             options->traces.items[0]);
    if (options->folder != NULL && options->traces.count == 0 && !path_holds(options->folder, "."))
        err(EXIT_TROUBLE, "cannot read the folder %s", options->folder);
    if (options->json && options->csv)
        errx(EXIT_TROUBLE, "--json and --csv both need standard output: choose one");
    if (options->allocators.count > 1 && option_for_one(options) != NULL)
        errx(EXIT_TROUBLE, "%s is for one allocator, and %zu are named", option_for_one(options),
             options->allocators.count);
    if (same_file(options->map_path, options->shrink_path))
        errx(EXIT_TROUBLE, "--map and --shrink need a file each");
    if (options->map_path != NULL)
        output_check(options->map_path, OUTPUT_MAP);
    if (options->shrink_path != NULL)
        output_check(options->shrink_path, OUTPUT_SHRUNK);
}

options_t options_parse(int argc, char **argv)
{
    options_t options = {.argv = argv, .timeout = DEFAULT_TIMEOUT};
    for (int option; (option = getopt_long(argc, argv, "-f:t:vVgalh", LONG_OPTIONS, NULL)) != -1;)
        apply(&options, option, optarg);
    while (optind < argc) /* after "--" */
        apply(&options, OPERAND, argv[optind++]);
    check_combination(&options);

    if (options.allocators.count == 0 && home_is_installed() && path_holds(".", "mm.c"))
        list_add(&options.allocators, "mm.c");
    if (options.budget == 0 && (options.allocators.count > 1 || options.csv))
        options.budget = DEFAULT_BUDGET;
    return options;
}

void options_check_outputs(const options_t *options, const list_t *traces)
{
    if (options->map_path != NULL && traces->count != 1)
        errx(EXIT_TROUBLE, "--map draws one trace: name it with -f");
    for (size_t i = 0; i < traces->count; i++)
        if (same_file(traces->items[i], options->map_path) ||
            same_file(traces->items[i], options->shrink_path))
            errx(EXIT_TROUBLE, "the output would overwrite the trace %s", traces->items[i]);
}

void options_free(options_t *options)
{
    list_free(&options->allocators);
    list_free(&options->traces);
    list_free(&options->peers);
}
