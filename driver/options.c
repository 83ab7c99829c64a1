#include "options.h"

#include <err.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/os/home.h"
#include "driver/os/output.h"
#include "driver/os/size.h"
#include "driver/os/util.h"

enum { DEFAULT_TIMEOUT = 5, DEFAULT_BUDGET = 60, MAX_SECONDS = 24 * 60 * 60 };

typedef enum { FLAG, TEXT, LIST, COUNT, SECONDS, SIZE, HELP, VERSION } kind_t;

typedef struct {         // NOLINT(clang-analyzer-optin.performance.Padding): in the help's order
    const char *heading; /* the help's heading, if this option starts a group; or NULL */
    char letter;         /* the short option, or 0 */
    const char *name;
    const char *argument; /* as the help shows it; in brackets if it may be left out */
    kind_t kind;
    size_t field; /* an offset in options_t; `kind` gives the field's type */
    const char *help;
} option_t;

#define FIELD(name) offsetof(options_t, name)

static const option_t OPTIONS[] = {
    {"Allocators", 0, "course", " DIR", TEXT, FIELD(course),
     "grade every allocator by the course handout in this folder"},
    {0, 0, "class", " PATH", TEXT, FIELD(class_path),
     "grade each entry of this folder, zip or tar as one submission"},
    {0, 0, "strict", "", FLAG, FIELD(strict),
     "count a bug that the course's driver would miss as a failure"},
    {0, 0, "reference", " KOPS", COUNT, FIELD(reference),
     "the speed of the course's reference allocator on this machine"},
    {0, 0, "bits", " N", COUNT, FIELD(bits),
     "build as 32-bit or 64-bit (default: 64, then 32 if that fails)"},
    {0, 0, "budget", " SECS", SECONDS, FIELD(budget),
     "limit each allocator's total time (default: 60 if several or --csv)"},
    {0, 0, "rules", "", FLAG, FIELD(rules_only),
     "only check the course's coding rules, and fail if one is broken"},
    {"Traces", 'f', "file", " FILE", LIST, FIELD(traces),
     "run this trace instead of a set; may be repeated"},
    {0, 't', "traces", " DIR", TEXT, FIELD(folder), "run the set of traces in this folder"},
    {0, 0, "heap", " SIZE", SIZE, FIELD(heap_limit),
     "limit the heap to SIZE bytes, such as 65536, 64K, 20M or 1G"},
    {0, 0, "timeout", " SECS", SECONDS, FIELD(timeout),
     "fail a trace when one call takes this long (default 5)"},
    {"Output", 'v', "verbose", "", FLAG, FIELD(show_table),
     "print a table with a row for each trace"},
    {0, 'V', "progress", "", FLAG, FIELD(show_progress),
     "print that table, and a line as each trace starts"},
    {0, 'g', "grade", "", FLAG, FIELD(grade), "end with the two lines that grading scripts read"},
    {0, 'a', "no-team", "", FLAG, FIELD(skip_team), "do not check or print the team"},
    {0, 0, "json", "", FLAG, FIELD(json),
     "print the results as JSON; other output goes to standard error"},
    {0, 0, "csv", "", FLAG, FIELD(csv),
     "print the results as CSV; other output goes to standard error"},
    {0, 0, "feedback", " DIR", TEXT, FIELD(feedback),
     "write the output of -v --why to one file for each allocator"},
    {0, 0, "why", "", FLAG, FIELD(why), "explain where points were lost, and what to change"},
    {0, 0, "map", " OUT.svg", TEXT, FIELD(map_path), "draw the heap over time, for one trace"},
    {"Speed", 'l', "libc", "", FLAG, FIELD(show_libc), "print the table for libc's malloc too"},
    {0, 0, "vs", " LIB", LIST, FIELD(peers),
     "time the allocator in this shared library too; may be repeated"},
    {0, 0, "touch", "", FLAG, FIELD(touch), "write and read the payloads while timing"},
    {"Debugging", 0, "check", "[=N]", COUNT, FIELD(check_every),
     "call the allocator's checker after every request, or every Nth"},
    {0, 0, "shrink", " OUT", TEXT, FIELD(shrink_path),
     "write a short version of the first failing trace that still fails"},
    {0, 0, "debug", "", FLAG, FIELD(debug), "compile the allocator without optimisation"},
    {0, 0, "no-fork", "", FLAG, FIELD(no_fork), "run the traces in this process, for a debugger"},
    {0, 0, "break", " LINE", COUNT, FIELD(break_line),
     "stop the debugger before this line of the trace; implies --no-fork"},
    {"", 'h', "help", "", HELP, 0, "print this help"},
    {0, 0, "version", "", VERSION, 0, "print the version"},
};

enum { OPTION_COUNT = sizeof OPTIONS / sizeof *OPTIONS };

/* getopt returns OPERAND for an operand, and FIRST_CODE + i for an option i that has no letter. */
enum { OPERAND = 1, FIRST_CODE = 256 };

static void print_help(void)
{
    puts("Usage: mdriver [OPTION]... [ALLOCATOR]... [TRACE]...\n"
         "Runs allocators on traces, checks the results, and scores utilization and throughput.\n"
         "An ALLOCATOR is a .c file, a zip or tar file, or a folder with an mm.c. The default is\n"
         "the allocator that make built into the driver. An installed driver uses ./mm.c instead,\n"
         "if that file exists.\n");
    for (const option_t *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        if (option->heading != NULL)
            puts(option->heading);
        printf(option->letter != 0 ? "  -%c, " : "      ", option->letter);
        printf("--%s%-*s%s\n", option->name, 16 - (int)strlen(option->name), option->argument,
               option->help);
    }
    puts(
        "\nExit status: 0 if every allocator passed, 1 if one failed (but 0 with -g), and 2 if an\n"
        "option or a file is wrong or a needed tool is missing.");
}

static uint32_t parse_count(const char *option, const char *text)
{
    char *end = NULL;
    const long long count = strtoll(text, &end, 10);
    if (*end != '\0' || count < 1 || count > UINT32_MAX)
        errx(EXIT_TROUBLE, "--%s needs a whole number of at least 1, not '%s'", option, text);
    return (uint32_t)count;
}

static double parse_seconds(const char *option, const char *text)
{
    char *end = NULL;
    const double seconds = strtod(text, &end);
    if (*end != '\0' || !(seconds > 0 && seconds <= MAX_SECONDS))
        errx(EXIT_TROUBLE, "--%s needs a number of seconds above 0 and at most %d, not '%s'",
             option, MAX_SECONDS, text);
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

static _Noreturn void refuse_folder(const char *folder)
{
    list_t names = {0};
    list_t c_files = {0};
    folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++)
        if (path_ends(names.items[i], ".c"))
            list_add(&c_files, names.items[i]);
    errx(EXIT_TROUBLE,
         "the folder %s has no mm.c, %s%s (use -t for a folder of traces, and --class for a folder "
         "of submissions)",
         folder, c_files.count != 0 ? "but has " : "and no other C file directly in it",
         list_summary(&c_files));
}

static void apply(options_t *options, const option_t *option, const char *argument)
{
    void *const field = (char *)options + option->field;
    switch (option->kind) {
    case FLAG:
        *(bool *)field = true;
        break;
    case TEXT:
        *(const char **)field = argument;
        break;
    case LIST:
        list_add(field, argument);
        break;
    case COUNT:
        *(uint32_t *)field = argument != NULL ? parse_count(option->name, argument) : 1;
        break;
    case SECONDS:
        *(double *)field = parse_seconds(option->name, argument);
        break;
    case SIZE:
        *(size_t *)field = parse_size(argument);
        break;
    case HELP:
        print_help();
        exit(EXIT_SUCCESS);
    case VERSION:
        puts("mdriver (" PROJECT_NAME ") " PROJECT_VERSION);
        exit(EXIT_SUCCESS);
    }
}

static void add_operand(options_t *options, const char *operand)
{
    if (path_is_folder(operand) || path_ends(operand, ".c") || path_is_archive(operand)) {
        if (access(operand, R_OK) != 0)
            err(EXIT_TROUBLE, "%s", operand);
        list_add(&options->allocators, operand);
    } else {
        list_add(&options->traces, operand);
        list_add(&options->operand_traces, operand);
    }
}

static void read_arguments(options_t *options, int argc, char **argv)
{
    struct option names[OPTION_COUNT + 1] = {{0}};
    for (int i = 0; i < OPTION_COUNT; i++) {
        const char first = *OPTIONS[i].argument;
        names[i] =
            (struct option){OPTIONS[i].name,
                            first == ' '   ? required_argument
                            : first == '[' ? optional_argument
                                           : no_argument,
                            NULL, OPTIONS[i].letter != 0 ? OPTIONS[i].letter : FIRST_CODE + i};
    }
    for (int code; (code = getopt_long(argc, argv, "-f:t:vVgalh", names, NULL)) != -1;) {
        if (code == '?') /* getopt has said what is wrong */
            errx(EXIT_TROUBLE, "try '%s --help'", home_invocation());
        if (code == OPERAND)
            add_operand(options, optarg);
        for (size_t i = 0; i < OPTION_COUNT; i++)
            if (names[i].val == code)
                apply(options, &OPTIONS[i], optarg);
    }
    while (optind < argc) /* after "--" */
        add_operand(options, argv[optind++]);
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
    for (size_t i = 0; options->course == NULL && i < options->allocators.count; i++) {
        const char *const path = options->allocators.items[i];
        if (path_is_folder(path) && !folder_has(path, "mm.c"))
            refuse_folder(path);
    }
    if (options->bits != 0 && options->bits != 32 && options->bits != 64)
        errx(EXIT_TROUBLE, "--bits needs 32 or 64, not '%u'", (unsigned)options->bits);
    if (options->bits > NATIVE_BITS)
        errx(EXIT_TROUBLE, "--bits 64 needs a 64-bit driver: run make without BITS=32");
    if (options->peers.count > MAX_PEERS)
        errx(EXIT_TROUBLE, "--vs may be given at most %d times", MAX_PEERS);
    if (options->shrink_path != NULL && options->no_fork)
        errx(EXIT_TROUBLE, "--shrink cannot be used with --no-fork or --break");
    if (options->rules_only && options->traces.count != 0)
        errx(EXIT_TROUBLE, "--rules checks only an allocator, and %s is not an allocator",
             options->traces.items[0]);
    if (options->folder != NULL && options->traces.count == 0 && !folder_has(options->folder, "."))
        err(EXIT_TROUBLE, "cannot read the folder %s", options->folder);
    if (options->json && options->csv)
        errx(EXIT_TROUBLE, "--json and --csv both need standard output: choose one");
    if (options->several && option_for_one(options) != NULL)
        errx(EXIT_TROUBLE, "%s is for one allocator, not for several", option_for_one(options));
    if (options->class_path != NULL && options->allocators.count != 0)
        errx(EXIT_TROUBLE, "give either --class or allocators such as %s, not both",
             options->allocators.items[0]);
    if (options->feedback != NULL && (options->rules_only || options->no_fork))
        errx(EXIT_TROUBLE, "--feedback cannot be used with --rules, --no-fork or --break");
    if (same_file(options->feedback, options->class_path))
        errx(EXIT_TROUBLE, "--feedback and --class need different folders");
    if (same_file(options->map_path, options->shrink_path))
        errx(EXIT_TROUBLE, "--map and --shrink need different files");
    if (options->map_path != NULL)
        output_check(options->map_path, OUTPUT_MAP);
    if (options->shrink_path != NULL)
        output_check(options->shrink_path, OUTPUT_SHRUNK);
    if (options->feedback != NULL)
        output_make_folder(options->feedback);
}

options_t options_parse(int argc, char **argv)
{
    options_t options = {.argv = argv};
    read_arguments(&options, argc, argv);
    options.show_table = options.show_table || options.show_progress;
    options.no_fork = options.no_fork || options.break_line != 0;
    options.several = options.allocators.count > 1 || options.class_path != NULL;
    options.timeout_given = options.timeout != 0;
    if (!options.timeout_given)
        options.timeout = DEFAULT_TIMEOUT;
    check_combination(&options);

    if (options.allocators.count == 0 && !options.several && home_is_installed() &&
        folder_has(".", "mm.c"))
        list_add(&options.allocators, "mm.c");
    options.budget_given = options.budget != 0;
    if (!options.budget_given && (options.several || options.csv))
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
    list_free(&options->operand_traces);
    list_free(&options->peers);
}
