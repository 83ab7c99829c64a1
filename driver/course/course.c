#include "course.h"

#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "driver/os/compiler.h"
#include "driver/os/home.h"
#include "driver/os/process.h"
#include "driver/os/scratch.h"
#include "from_macros.h"
#include "makefile.h"

enum { MOST_HEADER = 1 << 20, MOST_ALIGNMENT = 4096 };

constants_t course_our_constants(void)
{
    return constants_from_macros();
}

static course_t course_ours(void)
{
    static const char *const LAB[] = {LAB_TRACEFILES};
    course_t course = {.constants = constants_from_macros(), .scored = true, .has_team = true};
    for (size_t i = 0; i < sizeof LAB / sizeof *LAB; i++)
        list_add(&course.traces, LAB[i]);
    return course;
}

static bool mentions(const char *folder, const char *name, const char *word)
{
    char *const path = path_join(folder, name);
    char *const text = read_file(path, MOST_HEADER, NULL);
    const bool found = text != NULL && strstr(text, word) != NULL;
    free(text);
    free(path);
    return found;
}

bool course_is_handout(const char *folder)
{
    if (!path_holds(folder, "mm.h") || !path_holds(folder, "memlib.h"))
        return false;
    if (path_holds(folder, "config.h"))
        return !mentions(folder, "config.h", "LAB_TRACEFILES");
    return mentions(folder, "memlib.h", "define ALIGNMENT");
}

/* What the #error lines of print_constants.h name, or else the compiler's own words. */
static char *say_what_is_missing(const char *header, const char *output)
{
    static const char MARK[] = "#error ";
    list_t missing = {0};
    for (const char *at = output; (at = strstr(at, MARK)) != NULL;) {
        at += strlen(MARK);
        char *const name = must_have(strndup(at, strcspn(at, "\n")));
        if (!list_has(&missing, name))
            list_add(&missing, name);
        free(name);
    }
    char *const detail = missing.count != 0 ? list_join(&missing, ", ") : compiler_errors(output);
    char *const reason =
        must_format(missing.count != 0 ? "%s lacks %s" : "%s cannot be read:\n%s", header, detail);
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
    if (path_holds(folder, "config.h"))
        list_add(&command, "-DMDRIVER_HAS_CONFIG");
    if (mentions(folder, "memlib.h", "mem_sbrk"))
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

static const char *senseless_constant(const course_t *course)
{
    const constants_t *const c = &course->constants;
    if (c->alignment == 0 || c->alignment > MOST_ALIGNMENT || (c->alignment & (c->alignment - 1)))
        return "ALIGNMENT that is a power of two, up to 4096";
    if (c->heap_limit == 0)
        return "heap limit above 0";
    if (!(c->util_weight >= 0 && c->util_weight <= 1))
        return "UTIL_WEIGHT from 0 to 1";
    if (c->min_space > c->max_space || c->min_speed > c->max_speed || c->max_speed <= 0)
        return "range for space and speed that rises";
    return NULL;
}

/* What the headers' macros do not say. */
static void read_other_facts(course_t *course)
{
    const char *const folder = course->folder;
    constants_t *const c = &course->constants;
    const bool has_list = path_holds(folder, "list.c");
    const bool later = c->weighted || !course->scored || mentions(folder, "mm.h", "DRIVER");
    if (c->heap_address == 0 && (later || mentions(folder, "memlib.c", "0x800000000")))
        c->heap_address = LATER_HEAP_ADDRESS;
    course->bits = makefile_uses(folder, "-m32") ? 32 : c->heap_address != 0 ? 64 : 0;
    course->ndebug = has_list || makefile_uses(folder, "-DNDEBUG");
    course->has_team = mentions(folder, "mm.h", "team_t");
    course->globals = has_list                          ? GLOBALS_ANY
                      : c->bool_init || !course->scored ? GLOBALS_FEW_BYTES
                                                        : GLOBALS_SCALARS;
}

static void borrow_our_score(constants_t *theirs)
{
    constants_t ours = constants_from_macros();
    ours.heap_limit = theirs->heap_limit;
    ours.alignment = theirs->alignment;
    ours.wide_sbrk = theirs->wide_sbrk;
    ours.bool_init = theirs->bool_init;
    *theirs = ours;
}

char *course_read(const char *folder, course_t *course)
{
    *course = (course_t){.folder = must_copy(folder), .scored = path_holds(folder, "config.h")};
    for (const char *const *name = (const char *[]){"mm.h", "memlib.h", NULL}; *name != NULL;
         name++)
        if (!path_holds(folder, *name))
            return must_format("there is no %s in %s", *name, folder);
    char *const header = path_join(folder, course->scored ? "config.h" : "memlib.h");
    char *const program = scratch_path("print_constants");
    char *compiler_said = NULL;
    char *printer_said = NULL;
    char *reason = NULL;
    if (!compile_printer(folder, program, &compiler_said))
        reason = say_what_is_missing(header, compiler_said);
    else if (!run_printer(program, course, &printer_said))
        reason = say_what_is_missing(header, printer_said);
    else if (!course->scored)
        borrow_our_score(&course->constants);
    if (reason == NULL && senseless_constant(course) != NULL)
        reason = must_format("%s has no %s", header, senseless_constant(course));
    read_other_facts(course);
    free(printer_said);
    free(compiler_said);
    free(program);
    free(header);
    return reason;
}

char *course_find(const char *folder, course_t *course)
{
    if (folder != NULL && course_is_handout(folder))
        return course_read(folder, course);
    *course = course_ours();
    return NULL;
}

bool course_owns_trace(const course_t *course, const char *path)
{
    for (size_t i = 0; i < course->traces.count; i++)
        if (strcmp(path_name(course->traces.items[i]), path_name(path)) == 0)
            return true;
    if (course->folder == NULL)
        return false;
    char *const own = path_join(course->folder, "traces");
    char *const folder = path_folder(path);
    const bool inside = same_file(own, folder);
    free(folder);
    free(own);
    return inside;
}

bool course_check_rules(const course_t *course, const char *object, const char *file,
                        list_t *breaches)
{
    static const char *const ALLOWED[] = {
        [GLOBALS_SCALARS] = "scalars", [GLOBALS_FEW_BYTES] = "128", [GLOBALS_ANY] = "any"};
    list_t command = {0};
    list_add(&command, "sh");
    list_take(&command, home_file("driver/course/rules.sh"));
    list_add_each(&command, object, file, ALLOWED[course->globals], NULL);
    char *output = NULL;
    const bool checked = process_run(&command, &output);
    if (checked)
        list_add_lines(breaches, output);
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
    SERIALIZE(stream, course->ndebug);
    SERIALIZE(stream, course->has_team);
    SERIALIZE(stream, course->globals);
}

void course_free(course_t *course)
{
    free(course->folder);
    free(course->trace_folder);
    list_free(&course->traces);
}
