#include "course.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "driver/os/compiler.h"
#include "driver/os/home.h"
#include "driver/os/process.h"
#include "driver/os/scratch.h"
#include "from_macros.h"
#include "makefile.h"

enum { MAX_FILE_BYTES = 1 << 20, MAX_ALIGNMENT = 4096 };

constants_t course_our_constants(void)
{
    return constants_from_macros();
}

static course_t course_ours(void)
{
    static const char *const NAMES[] = {DEFAULT_TRACEFILES};
    course_t course = {.constants = constants_from_macros(), .scored = true, .has_team = true};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        list_add(&course.traces, NAMES[i]);
    return course;
}

/* ---- Preprocessing the handout's files ---- */

/* Runs the preprocessor on one of the handout's files, which removes comments but keeps #define
 * lines. The caller frees the result. Returns NULL if the file is missing or has an error. */
static char *preprocess(const char *folder, const char *name)
{
    if (!folder_has(folder, name))
        return NULL;
    list_t command = compiler_command(compiler_default());
    list_add_each(&command, "-w", "-E", "-P", "-dD", "-DDRIVER", "-x", "c", NULL);
    list_take(&command, must_format("%s%s/%s", *folder == '-' ? "./" : "", folder, name));
    char *text = NULL;
    if (process_run(&command, &text))
        return text;
    free(text);
    return NULL;
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* `text` may be NULL. */
static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; at != NULL && (at = strstr(at, word)) != NULL; at++)
        if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(word)]))
            return true;
    return false;
}

static bool file_has_word(const char *folder, const char *name, const char *word)
{
    char *const text = preprocess(folder, name);
    const bool found = has_word(text, word);
    free(text);
    return found;
}

/* Reads two settings that appear only in the course's mdriver.c. Its variable names show how it
 * averages the speeds, and its "Perf index" line shows the highest score. */
static void read_driver(const char *folder, constants_t *c)
{
    char *const text = preprocess(folder, "mdriver.c");
    if (text == NULL)
        return;
    if (c->weighted)
        c->mean = has_word(text, "tput_harm")   ? MEAN_HARMONIC
                  : has_word(text, "tput_geom") ? MEAN_GEOMETRIC
                                                : MEAN_OF_ALL_REQUESTS;
    const char *const line = strstr(text, "\"Perf index");
    for (const char *at = line != NULL ? line + 1 : ""; *at != '"' && *at != '\0'; at++)
        if (*at == '/' && strtod(at + 1, NULL) > 0) /* the total comes last */
            c->out_of = strtod(at + 1, NULL);
    free(text);
}

/* ---- The constants ---- */

/* Builds an error message from the macros that our #error lines name, or else from the compiler's
 * errors. */
static char *missing_macros_error(const char *header, const char *output)
{
    static const char MARK[] = "#error missing: ";
    list_t missing = {0};
    for (const char *at = output; (at = strstr(at, MARK)) != NULL;) {
        at += strlen(MARK);
        char *const name = must_have(strndup(at, strcspn(at, "\n")));
        if (!list_has(&missing, name))
            list_add(&missing, name);
        free(name);
    }
    char *const detail = missing.count != 0 ? list_join(&missing, ", ") : compiler_errors(output);
    char *const reason = must_format(
        missing.count != 0 ? "%s does not define %s" : "%s cannot be read:\n%s", header, detail);
    free(detail);
    list_free(&missing);
    return reason;
}

static bool compile_printer(const char *folder, const char *program, char **output)
{
    list_t command = compiler_command(compiler_default());
    list_add_each(&command, "-w", "-std=gnu11", "-DDRIVER", "-iquote", folder, "-o", program, "-x",
                  "c", NULL);
    list_take(&command, home_file("driver/course/print_constants.h"));
    if (folder_has(folder, "config.h"))
        list_add(&command, "-DMDRIVER_HAS_CONFIG");
    if (file_has_word(folder, "memlib.h", "mem_sbrk"))
        list_add(&command, "-DMDRIVER_HAS_MEM_SBRK");
    return process_run(&command, output);
}

static bool run_printer(const char *program, course_t *course, char **output)
{
    char *const path = scratch_path("constants");
    list_t command = {0};
    list_add_each(&command, program, path, NULL);
    size_t size = 0;
    char *const bytes =
        process_run(&command, output) ? read_file(path, sizeof course->constants, &size) : NULL;
    if (size == sizeof course->constants) {
        memcpy(&course->constants, bytes, size);
        const size_t length = strcspn(*output, "\n");
        course->trace_folder = must_have(strndup(*output, length));
        list_add_lines(&course->traces, *output + length);
    }
    free(bytes);
    free(path);
    return size == sizeof course->constants;
}

/* If a constant is not valid, describes what it should be. Otherwise returns NULL. */
static const char *invalid_constant(const course_t *course)
{
    const constants_t *const c = &course->constants;
    if (c->alignment == 0 || c->alignment > MAX_ALIGNMENT || (c->alignment & (c->alignment - 1)))
        return "ALIGNMENT that is a power of two and at most 4096";
    if (c->heap_limit == 0)
        return "heap limit above 0";
    if (!(c->util_weight >= 0 && c->util_weight <= 1))
        return "UTIL_WEIGHT from 0 to 1";
    if (c->min_space > c->max_space || c->min_speed > c->max_speed || c->max_speed <= 0)
        return "valid range for space and speed (a minimum must not be above its maximum)";
    return NULL;
}

/* ---- The other settings ---- */

/* Whether a flag, other than -O and -std, can change what the allocator's code means. The driver
 * sets DRIVER and NDEBUG itself. */
static bool changes_meaning(const char *flag)
{
    if (strncmp(flag, "-D", 2) == 0 || strncmp(flag, "-U", 2) == 0)
        return flag[2] != '\0' && strpbrk(flag, "\"'\\`") == NULL && !has_word(flag, "-DDRIVER") &&
               !has_word(flag, "-DNDEBUG");
    return strcmp(flag, "-fno-strict-aliasing") == 0 || strcmp(flag, "-fwrapv") == 0 ||
           strcmp(flag, "-fsigned-char") == 0 || strcmp(flag, "-funsigned-char") == 0;
}

/* Whether a command's word is clang or clang-14, and not a tool such as clang-format. */
static bool is_clang(const char *word)
{
    const char *const name = path_name(word + (*word == '@'));
    return strcmp(name, "clang") == 0 || fnmatch("clang-[0-9]*", name, 0) == 0;
}

static void use_command(const list_t *words, course_t *course)
{
    const char *optimisation = "-O0";
    const char *standard = NULL;
    course->bits = 64;
    for (size_t i = 0; i < words->count; i++) {
        const char *const word = words->items[i];
        if (strncmp(word, "-O", strlen("-O")) == 0)
            optimisation = word;
        else if (strncmp(word, "-std=", strlen("-std=")) == 0 || strcmp(word, "-ansi") == 0)
            standard = word;
        else if (strcmp(word, "-m32") == 0 || strcmp(word, "-m64") == 0)
            course->bits = word[2] == '3' ? 32 : 64;
        course->ndebug = course->ndebug || has_word(word, "-DNDEBUG");
        course->clang = course->clang || is_clang(word);
    }
    list_add_each(&course->flags, optimisation, standard, NULL);
    for (size_t i = 0; i < words->count; i++)
        if (changes_meaning(words->items[i]) && !list_has(&course->flags, words->items[i]))
            list_add(&course->flags, words->items[i]);
}

/* If the Makefile has conditions that cannot be evaluated, it is read with each combination of
 * their values. A setting is known only if all of these readings agree on it. */
static void read_makefile(course_t *course)
{
    const course_t before = {.ndebug = course->ndebug};
    for (uint32_t guesses = 0, conditions = 0; guesses >> conditions == 0; guesses++) {
        makefile_result_t result;
        if (!makefile_read(course->folder, guesses, &result)) {
            course->bits = course->constants.heap_address != 0 ? 64 : 0;
            return;
        }
        course_t reading = before;
        use_command(&result.words, &reading);
        if (guesses == 0)
            use_command(&result.words, course);
        course->bits_unknown |= result.size_unknown || reading.bits != course->bits;
        course->flags_unknown |= reading.clang != course->clang ||
                                 reading.ndebug != course->ndebug ||
                                 !list_equals(&reading.flags, &course->flags);
        while (conditions < result.unknown_conditions && conditions < MAKEFILE_GUESSES)
            conditions++;
        list_free(&reading.flags);
        list_free(&result.words);
    }
    if (course->bits_unknown)
        course->bits = 0;
}

static char *read_without_blanks(const char *path)
{
    char *const text = read_file(path, MAX_FILE_BYTES, NULL);
    char *end = text;
    for (const char *at = text; at != NULL && *at != '\0'; at++)
        if (*at == '\n' || !isspace((unsigned char)*at))
            *end++ = *at;
    if (end != NULL)
        *end = '\0';
    return text;
}

/* A line of throughputs.txt is "PROCESSOR:regular:KOPS", where PROCESSOR is the model name in
 * /proc/cpuinfo without blanks. */
static void read_reference(course_t *course)
{
    static const char KEY[] = "\nmodelname:";
    char *const path = path_join(course->folder, "throughputs.txt");
    char *const table = read_without_blanks(path);
    char *const processors = read_without_blanks("/proc/cpuinfo");
    const char *name = processors != NULL ? strstr(processors, KEY) : NULL;
    if (table != NULL && name != NULL) {
        name += strlen(KEY);
        char *const start = must_format("%.*s:regular:", (int)strcspn(name, "\n"), name);
        for (char *rest = table, *line;
             course->reference == 0 && (line = strsep(&rest, "\n")) != NULL;)
            if (strncmp(line, start, strlen(start)) == 0)
                course->reference = 1e3 * fmax(strtod(line + strlen(start), NULL), 0);
        free(start);
    }
    free(processors);
    free(table);
    free(path);
}

static void read_other_settings(course_t *course)
{
    const char *const folder = course->folder;
    constants_t *const c = &course->constants;
    course->has_team = file_has_word(folder, "mm.h", "team_t");
    if (course_uses_this_driver(course))
        return;
    course->needs_team = course->has_team && file_has_word(folder, "mdriver.c", "team.teamname");
    char *const memlib = path_join(folder, "memlib.c");
    course->memlib = read_without_blanks(memlib);
    free(memlib);
    const bool has_list = folder_has(folder, "list.c");
    course->since_2014 =
        c->weighted || !course->scored || file_has_word(folder, "memlib.c", "0x800000000");
    if (c->heap_address == 0 && course->since_2014)
        c->heap_address = LATER_HEAP_ADDRESS;
    course->ndebug = has_list;
    course->globals = has_list                          ? GLOBALS_ANY
                      : c->bool_init || !course->scored ? GLOBALS_FEW_BYTES
                                                        : GLOBALS_SCALARS;
    read_makefile(course);
    read_driver(folder, c);
    if (c->relative)
        read_reference(course);
}

static void use_our_score_formula(constants_t *theirs)
{
    constants_t ours = constants_from_macros();
    ours.heap_limit = theirs->heap_limit;
    ours.lab_heap_limit = 0; /* a nonzero value would mean that the course uses this driver */
    ours.alignment = theirs->alignment;
    ours.wide_sbrk = theirs->wide_sbrk;
    ours.bool_init = theirs->bool_init;
    *theirs = ours;
}

char *course_read(const char *folder, course_t *course)
{
    *course = (course_t){.folder = must_copy(folder), .scored = folder_has(folder, "config.h")};
    for (const char *const *name = (const char *[]){"mm.h", "memlib.h", NULL}; *name != NULL;
         name++)
        if (!folder_has(folder, *name))
            return must_format("there is no %s in %s", *name, folder);
    char *const header = path_join(folder, course->scored ? "config.h" : "memlib.h");
    char *const program = scratch_path("print_constants");
    char *compiler_output = NULL;
    char *printer_output = NULL;
    char *reason = NULL;
    if (!compile_printer(folder, program, &compiler_output))
        reason = missing_macros_error(header, compiler_output);
    else if (!run_printer(program, course, &printer_output))
        reason = missing_macros_error(header, printer_output);
    else if (!course->scored)
        use_our_score_formula(&course->constants);
    if (reason == NULL && invalid_constant(course) != NULL)
        reason = must_format("%s has no %s", header, invalid_constant(course));
    if (reason == NULL)
        read_other_settings(course);
    free(printer_output);
    free(compiler_output);
    free(program);
    free(header);
    return reason;
}

/* The project's own folder does not count as a handout, because its config.h is built in. */
static bool is_handout(const char *folder)
{
    if (!folder_has(folder, "mm.h") || !folder_has(folder, "memlib.h"))
        return false;
    if (!folder_has(folder, "config.h"))
        return file_has_word(folder, "memlib.h", "#define ALIGNMENT");
    char *const home = home_file("");
    const bool is_home = same_file(folder, home);
    free(home);
    return !is_home;
}

char *course_find(const char *folder, course_t *course)
{
    if (folder != NULL && is_handout(folder))
        return course_read(folder, course);
    *course = course_ours();
    return NULL;
}

static bool is_named(const char *const *names, const char *path)
{
    for (; names != NULL && *names != NULL; names++)
        if (strcmp(path_name(*names), path_name(path)) == 0)
            return true;
    return false;
}

uint64_t course_heap_limit(const course_t *course, const char *path)
{
    static const char *const LAB[] = {LAB_TRACEFILES, NULL};
    if (is_named((const char *const *)course->traces.items, path))
        return course->constants.heap_limit;
    if (course_uses_this_driver(course))
        return is_named(LAB, path) ? course->constants.lab_heap_limit : 0;
    char *const own = path_join(course->folder, "traces");
    char *const folder = path_folder(path);
    const bool inside = same_file(own, folder);
    free(folder);
    free(own);
    return inside ? course->constants.heap_limit : 0;
}

static bool have_same_constants(const constants_t *a, const constants_t *b)
{
    return a->heap_limit == b->heap_limit && a->lab_heap_limit == b->lab_heap_limit &&
           a->alignment == b->alignment && a->util_weight == b->util_weight &&
           a->min_space == b->min_space && a->max_space == b->max_space &&
           a->min_speed == b->min_speed && a->max_speed == b->max_speed &&
           a->required_space == b->required_space && a->required_speed == b->required_speed &&
           a->out_of == b->out_of && a->threshold == b->threshold && a->mean == b->mean &&
           a->relative == b->relative && a->lesser == b->lesser && a->weighted == b->weighted;
}

const char *course_difference(const course_t *a, const course_t *b)
{
    if (!have_same_constants(&a->constants, &b->constants) || a->reference != b->reference)
        return "the constants in config.h";
    if (a->bits != b->bits || a->ndebug != b->ndebug || !list_equals(&a->flags, &b->flags))
        return "the flags in the Makefile";
    return strcmp(a->memlib != NULL ? a->memlib : "", b->memlib != NULL ? b->memlib : "") != 0
               ? "memlib.c"
               : NULL;
}

bool course_check_rules(globals_t globals, const char *object, const char *file, list_t *violations)
{
    static const char *const ALLOWED[] = {
        [GLOBALS_SCALARS] = "scalars", [GLOBALS_FEW_BYTES] = "128", [GLOBALS_ANY] = "any"};
    list_t command = {0};
    list_add(&command, "sh");
    list_take(&command, home_file("driver/course/rules.sh"));
    list_add_each(&command, object, file, ALLOWED[globals], NULL);
    char *output = NULL;
    const bool checked = process_run(&command, &output);
    if (checked)
        list_add_lines(violations, output);
    free(output);
    return checked;
}

void course_serialize(stream_t stream, course_t *course)
{
    serialize_text(stream, &course->folder);
    SERIALIZE(stream, course->constants);
    SERIALIZE(stream, course->scored);
    serialize_list(stream, &course->traces);
    serialize_text(stream, &course->trace_folder);
    SERIALIZE(stream, course->bits);
    SERIALIZE(stream, course->bits_unknown);
    SERIALIZE(stream, course->flags_unknown);
    serialize_list(stream, &course->flags);
    serialize_text(stream, &course->memlib);
    SERIALIZE(stream, course->ndebug);
    SERIALIZE(stream, course->clang);
    SERIALIZE(stream, course->since_2014);
    SERIALIZE(stream, course->reference);
    SERIALIZE(stream, course->has_team);
    SERIALIZE(stream, course->needs_team);
    SERIALIZE(stream, course->globals);
}

void course_free(course_t *course)
{
    free(course->folder);
    free(course->trace_folder);
    list_free(&course->traces);
    list_free(&course->flags);
    free(course->memlib);
}
