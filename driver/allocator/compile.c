/* A file is first compiled alone and without optimisation, which is quick, with each version of the
 * headers until one works. That object file shows which optional functions exist. The real build
 * then compiles the same source followed by compat/mdriver_adapter.h, which gives every allocator
 * the same interface. */
#include "compile.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "compat/lone/versions.h"
#include "driver/os/clock.h"
#include "driver/os/home.h"
#include "driver/os/process.h"
#include "driver/os/scratch.h"

enum {
    MAX_HEADER_BYTES = 1 << 20,
    SEARCH_SECONDS = 3,
    WRONG_TYPES = 1000 /* a wrong type for mm_init or mm_malloc counts as this many errors */
};

/* The library's memlib symbols stay undefined, and resolve to the driver's when it is loaded. */
#ifdef __APPLE__
static const char LIBRARY_FLAGS[] = "-shared\n-Wl,-undefined,dynamic_lookup\n-lm";
#else
static const char LIBRARY_FLAGS[] = "-shared\n-lm";
#endif

/* Makes clang only warn about code that gcc 12 only warns about. See also compat/lenient.h. */
static const char LENIENT_CLANG[] =
    "-Wno-unknown-warning-option\n-Wno-error=implicit-function-declaration\n"
    "-Wno-error=implicit-int\n-Wno-error=incompatible-function-pointer-types\n"
    "-Wno-error=incompatible-pointer-types\n-Wno-error=int-conversion\n"
    "-Wno-error=return-mismatch\n-Wno-error=return-type";

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

/* ---- The text ---- */

/* The source is copied so that the compiler does not automatically find the headers next to it. A
 * #line directive keeps the original name in messages. */
static void write_copy(const char *path, const char *file, const char *text)
{
    FILE *const out = must_create(path);
    fputs("#line 1 \"", out);
    for (; *file != '\0'; file++)
        fprintf(out, "\\%03o", (unsigned char)*file);
    const size_t mark = strlen(BYTE_ORDER_MARK);
    fprintf(out, "\"\n%s\n", strncmp(text, BYTE_ORDER_MARK, mark) == 0 ? text + mark : text);
    must_close(out, path);
}

/* Whether the file has a symbol whose line in nm's output begins with `start`. `defined` chooses
 * between defined and undefined symbols. Some systems put an underscore before every symbol. */
static bool has_symbol(const build_t *build, const char *start, bool defined)
{
    for (const char *line = build->symbols, *end; (end = strchr(line, '\n')) != NULL;
         line = end + 1)
        if (strncmp(line + (*line == '_'), start, strlen(start)) == 0 &&
            (line[strcspn(line, " ") + 1] != 'U') == defined)
            return true;
    return false;
}

static bool defines(const build_t *build, const char *name)
{
    char *const start = must_format("%s ", name);
    const bool found = has_symbol(build, start, true);
    free(start);
    return found;
}

static void write_unit(build_t *build, const char *folder)
{
    static const char *const OPTIONAL[] = {"mm_realloc", "mm_check", "mm_checkheap", "team"};
    build->unit = path_join(folder, "unit.c");
    FILE *const out = must_create(build->unit);
    for (size_t i = 0; i < sizeof OPTIONAL / sizeof *OPTIONAL; i++)
        if (defines(build, OPTIONAL[i]))
            fprintf(out, "#define MDRIVER_HAS_%s\n", OPTIONAL[i]);
    fputs("#include \"mdriver_exports.h\"\n#include \"copy.c\"\n#include \"mdriver_adapter.h\"\n",
          out);
    must_close(out, build->unit);
}

/* ---- The flags ---- */

/* Puts "./" before a folder whose name starts with "-", so that it is not read as an option. */
static void add_folder(list_t *flags, const char *option, const char *folder)
{
    if (folder == NULL)
        return;
    list_add(flags, option);
    list_take(flags, must_format("%s%s", *folder == '-' ? "./" : "", folder));
}

static void add_course_flags(list_t *flags, const course_t *course)
{
    list_take(flags, must_format("-DMM_ALIGNMENT=%" PRIu32, course->constants.alignment));
    if (course->ndebug)
        list_add(flags, "-DNDEBUG");
    if (course->constants.wide_sbrk)
        list_add(flags, "-Dmem_sbrk=mdriver_sbrk");
}

char *compile_course_flags(const course_t *course)
{
    list_t flags = {0};
    add_course_flags(&flags, course);
    list_add_list(&flags, &course->flags);
    char *const text = list_join(&flags, " ");
    list_free(&flags);
    return text;
}

/* `own_headers` is the folder of the headers that came with the file, or NULL to use
 * compat/lone/. */
static list_t flags_for(const build_t *build, const char *text, const char *own_headers,
                        int version)
{
    char *const compat = home_file("driver/allocator/compat");
    char *const lone = path_join(compat, "lone");
    list_t flags = {0};
    list_add_each(&flags, "-pipe", "-fno-common", "-DDRIVER", "-include", NULL);
    list_take(&flags, path_join(compat, "lenient.h"));
    if (build->is_clang)
        list_add_lines(&flags, LENIENT_CLANG);
    if (build->course->flags.count == 0)
        list_add(&flags, "-std=gnu11");
    list_take(&flags, must_format("-DMDRIVER_VERSION=%d", version));
    if (version != MDRIVER_OURS)
        list_add(&flags, "-DMM_LAB_INTERFACE_ONLY");
    /* A function that is just "inline" must be defined even where it is not inlined. */
    if (strstr(text, "extern inline") == NULL)
        list_add(&flags, "-fgnu89-inline");
    add_folder(&flags, "-iquote", own_headers != NULL ? own_headers : lone);
    add_folder(&flags, "-iquote", build->source->beside);
    add_folder(&flags, "-iquote", lone);
    add_folder(&flags, "-iquote", compat);
    add_folder(&flags, "-I", own_headers != NULL ? own_headers : lone);
    add_course_flags(&flags, build->course);
    list_add_list(&flags, &build->source->flags);
    list_add_list(&flags, &build->course->flags);
    if (list_has(&build->source->flags, "-O0")) /* a debug build overrides the course's -O */
        list_add(&flags, "-O0");
    free(lone);
    free(compat);
    return flags;
}

/* ---- The survey: finding headers with which the file compiles ---- */

typedef struct {
    build_t *build;
    char *text, *copy;
    char *errors; /* from the attempt with the fewest errors so far */
    size_t error_count;
    deadline_t deadline; /* no more headers are tried after this */
} survey_t;

static size_t count_errors(const char *output)
{
    size_t count = strstr(output, "conflicting types for 'mm_init'") != NULL ||
                           strstr(output, "conflicting types for 'mm_malloc'") != NULL
                       ? WRONG_TYPES
                       : 0;
    for (; (output = strstr(output, "error")) != NULL; output++)
        count++;
    return count;
}

static bool try_headers(survey_t *survey, const char *own_headers, int version)
{
    build_t *const build = survey->build;
    if (survey->errors != NULL && deadline_passed(survey->deadline, 0))
        return false;
    list_free(&build->flags);
    build->flags = flags_for(build, survey->text, own_headers, version);
    build->version = version;
    list_t command = compiler_command(build->compiler);
    list_add_list(&command, &build->flags);
    list_add_each(&command, "-w", "-fmax-errors=100", "-O0", "-g", "-fno-builtin",
                  "-fno-sanitize=all", "-fno-lto", "-c", survey->copy, "-o", build->plain_object,
                  NULL);
    if (build->is_clang)
        list_add(&command, "-femit-all-decls"); /* otherwise clang leaves out unused statics */
    char *output = NULL;
    const bool fits = process_run(&command, &output);
    if (!fits && (survey->errors == NULL || count_errors(output) < survey->error_count)) {
        free(survey->errors);
        survey->errors = must_copy(output);
        survey->error_count = count_errors(output);
    }
    free(output);
    return fits;
}

static bool has_own_mm_h(const char *folder)
{
    char *const theirs = path_join(folder, "mm.h");
    char *const ours = home_file("mm.h");
    char *const their_text = read_file(theirs, MAX_HEADER_BYTES, NULL);
    char *const our_text = read_file(ours, MAX_HEADER_BYTES, NULL);
    const bool differs =
        their_text != NULL && (our_text == NULL || strcmp(their_text, our_text) != 0);
    free(our_text);
    free(their_text);
    free(ours);
    free(theirs);
    return differs;
}

static bool find_headers(survey_t *survey)
{
    build_t *const build = survey->build;
    const char *const handout = build->course->folder;
    const char *const beside = build->source->beside;
    const char *const own = handout != NULL                          ? handout
                            : beside != NULL && has_own_mm_h(beside) ? beside
                                                                     : NULL;
    build->is_clang = compiler_is_clang(build->compiler);
    if (own != NULL &&
        (try_headers(survey, own, MDRIVER_OURS) || try_headers(survey, own, MDRIVER_CLASSIC)))
        return true;
    for (int version = MDRIVER_OURS; handout == NULL && version <= MDRIVER_NO_CONFIG; version++)
        if (try_headers(survey, NULL, version))
            return true;
    return false;
}

bool compile_use_clang(build_t *build)
{
    const compiler_t clang = {"clang", build->compiler.size_flag};
    const bool installed = compiler_is_clang(clang);
    if (installed)
        build->compiler = clang;
    return installed;
}

/* CMU builds with clang, which lets a const give the size of a global array. So clang is tried if
 * the handout's Makefile names it, or if there is no Makefile. */
bool compile_should_try_clang(const course_t *course, const char *errors)
{
    return strstr(errors, "variably modified") != NULL &&
           (course->clang || course->flags.count == 0);
}

static bool retry_with_clang(survey_t *survey)
{
    const course_t *const course = survey->build->course;
    if (!compile_should_try_clang(course, survey->errors))
        return false;
    if (!compile_use_clang(survey->build)) {
        if (course->clang)
            errx(EXIT_TROUBLE,
                 "the course compiles with clang, which accepts more array sizes than gcc, and %s "
                 "has one that gcc rejects: install clang",
                 survey->build->source->file);
        return false;
    }
    free(survey->errors);
    survey->errors = NULL;
    return find_headers(survey);
}

char *compile_survey(build_t *build)
{
    if (build->unit != NULL)
        return NULL;
    char *const folder = scratch_folder("build");
    survey_t survey = {.build = build,
                       .text = source_text(build->source),
                       .copy = path_join(folder, "copy.c"),
                       .deadline = deadline_in(SEARCH_SECONDS)};
    write_copy(survey.copy, build->source->file, survey.text);
    free(build->plain_object);
    build->plain_object = path_join(folder, "plain.o");
    if (find_headers(&survey) || retry_with_clang(&survey)) {
        list_t command = {0};
        list_add_each(&command, "nm", "-P", build->plain_object, NULL);
        if (!process_run(&command, &build->symbols))
            errx(EXIT_TROUBLE, "cannot list the allocator's symbols with nm (part of binutils): %s",
                 build->symbols);
        write_unit(build, folder);
        free(survey.errors);
        survey.errors = NULL;
    }
    free(survey.copy);
    free(survey.text);
    free(folder);
    return survey.errors;
}

/* ---- The real build ---- */

/* Virginia Tech's handout has a list.c. Returns its path if the file needs it, and else NULL. */
static char *find_list_c(const build_t *build)
{
    const char *const folders[] = {build->course->folder, build->source->beside};
    for (size_t i = 0; i < 2 && has_symbol(build, "list_", false); i++)
        if (folders[i] != NULL && folder_has(folders[i], "list.c"))
            return must_format("%s%s/list.c", *folders[i] == '-' ? "./" : "", folders[i]);
    return NULL;
}

static bool compile(build_t *build, const list_t *flags, bool shared, const char *path,
                    char **messages)
{
    static const char *const REQUIRED[] = {"mm_init", "mm_malloc", "mm_free"};
    const source_t *const source = build->source;
    *messages = compile_survey(build);
    for (size_t i = 0; *messages == NULL && i < sizeof REQUIRED / sizeof *REQUIRED; i++)
        if (!defines(build, REQUIRED[i]))
            *messages = must_format("%s: error: %s is not defined\n", source->file, REQUIRED[i]);
    if (*messages == NULL && build->course->needs_team && !defines(build, "team"))
        *messages = must_format("%s: error: team is not defined, and the course's driver uses it\n",
                                source->file);
    if (*messages != NULL)
        return false;

    /* With -fno-plt, a call to memlib costs about the same as in a single executable. */
    char *const list_c = find_list_c(build);
    list_t command = compiler_command(build->compiler);
    list_add_list(&command, &build->flags);
    list_add_each(&command, "-Wall", "-fPIC", "-fno-plt", "-fvisibility=hidden", "-o", path,
                  build->unit, list_c, NULL);
    list_add_lines(&command, shared ? LIBRARY_FLAGS : list_c != NULL ? "-r\n-nostdlib" : "-c");
    if (build->is_clang)
        list_add(&command, "-Qunused-arguments"); /* macOS has no PLT */
    if (build->is_clang && (list_has(flags, "-g3") || list_has(&build->flags, "-g3")))
        list_add(&command, "-fdebug-macro"); /* gcc's -g3 already includes this */
    /* Give the debugger the source's real path: it cannot look inside a zip, and does not know the
     * folder in which make ran. */
    if (strcmp(source->file, source->path) != 0 && strchr(source->file, '=') == NULL)
        list_take(&command, must_format("-fdebug-prefix-map=%s=%s", source->file, source->path));
    /* The debugger finds macros by the name of the included file (copy.c), and ignores #line. */
    const int folder = (int)(path_name(build->unit) - build->unit);
    if (strchr(source->path, '=') == NULL && strchr(build->unit, '=') == NULL)
        list_take(&command, must_format("-fdebug-prefix-map=%.*scopy.c=%s", folder, build->unit,
                                        source->path));
    list_add_list(&command, flags);
    free(list_c);
    return process_run(&command, messages);
}

bool compile_object(build_t *build, const list_t *flags, const char *object, char **messages)
{
    return compile(build, flags, false, object, messages);
}

char *compile_library(build_t *build, const list_t *flags, char **messages)
{
    char *const library = scratch_path("mm.so");
    if (compile(build, flags, true, library, messages))
        return library;
    free(library);
    return NULL;
}

/* Returns the library's path, or NULL. */
static char *link_library(const build_t *build, const char *object, const list_t *more)
{
    char *const library = scratch_path("mm.so");
    list_t command = compiler_command(build->compiler);
    list_add_each(&command, "-o", library, object, NULL);
    list_add_lines(&command, LIBRARY_FLAGS);
    list_add_list(&command, more);
    if (process_run(&command, NULL))
        return library;
    free(library);
    return NULL;
}

char *compile_link(const build_t *build, const char *object, const char *other)
{
    list_t more = {0};
    list_add_each(&more, other, NULL);
    char *const library = link_library(build, object, &more);
    list_free(&more);
    return library;
}

static char *link_with_memlib(const build_t *build, const char *object)
{
    list_t more = {0};
    list_add_list(&more, &build->flags);
    list_add_each(&more, "-w", "-fPIC", "-fvisibility=hidden", "-Umem_sbrk", "-x", "c", NULL);
    list_take(&more, home_file("driver/allocator/compat/mdriver_memlib.h"));
    if (build->course->constants.wide_sbrk)
        list_add(&more, "-DMDRIVER_WIDE_SBRK");
    char *const library = link_library(build, object, &more);
    list_free(&more);
    return library;
}

char *compile_for_course(build_t *build, const list_t *flags, char **messages, char **with_memlib)
{
    char *const object = scratch_path("mm.o");
    char *library = NULL;
    if (compile_object(build, flags, object, messages)) {
        library = compile_link(build, object, NULL);
        if (folder_has(build->course->folder, "memlib.c"))
            *with_memlib = link_with_memlib(build, object);
    }
    free(object);
    return library;
}

/* A file with the interface of CMU's 2016 lab gets that lab's rules, even without its handout. */
bool compile_check_rules(const build_t *build, list_t *violations)
{
    const globals_t globals =
        build->version == MDRIVER_2016 ? GLOBALS_FEW_BYTES : build->course->globals;
    return course_check_rules(globals, build->plain_object, build->source->file, violations);
}

void compile_free(build_t *build)
{
    list_free(&build->flags);
    free(build->plain_object);
    free(build->symbols);
    free(build->unit);
}
