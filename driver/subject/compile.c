/* kit/build.sh does the work, since make needs the same for the built-in allocator. */
#include "compile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "compiler.h"
#include "driver/host/process.h"
#include "driver/host/scratch.h"
#include "embedded.h"

/* The library's memlib calls are the driver's. */
#ifdef __APPLE__
static const char LIBRARY_FLAGS[] = "-shared\n-fPIC\n-Wl,-undefined,dynamic_lookup\n-lm";
#else /* with no PLT, such a call costs what it does in one program */
static const char LIBRARY_FLAGS[] = "-shared\n-fPIC\n-fno-plt\n-lm";
#endif

static bool run_and_free(list_t *command, char **errors)
{
    char *output = NULL;
    const bool succeeded = process_run(command, &output);
    if (!succeeded)
        *errors = compiler_errors(output);
    free(output);
    list_free(command);
    return succeeded;
}

static bool copy_source(const subject_t *subject, const char *work, char **errors)
{
    list_t command = {0};
    list_add_lines(&command, "sh\n-c\nsh \"$0\" copy \"$1\" <\"$2\" >\"$3/copy.c\"");
    list_take(&command, embedded_kit_path("build.sh"));
    list_add(&command, subject->file);
    list_add(&command, subject->source);
    list_add(&command, work);
    return run_and_free(&command, errors);
}

/* So that no folder's name can pass for an option. */
static char *as_argument(const char *folder)
{
    return folder == NULL ? must_copy("") : must_format("%s%s", *folder == '-' ? "./" : "", folder);
}

static list_t build_command(const subject_t *subject, const char *step, const char *work)
{
    const course_t *const course = &subject->course;
    list_t command = {0};
    list_add(&command, "sh");
    list_take(&command, embedded_kit_path("build.sh"));
    list_add(&command, step);
    list_add(&command, work);
    list_take(&command, as_argument(subject->beside));
    list_take(&command, as_argument(course->folder));
    list_add(&command, compiler_name());
    if (compiler_size_flag() != NULL)
        list_add(&command, compiler_size_flag());
    for (size_t i = 0; i < subject->flags.count; i++)
        list_add(&command, subject->flags.items[i]);
    list_add_lines(&command, "-w\n-g\n-UMM_ALIGNMENT");
    list_take(&command, must_format("-DMM_ALIGNMENT=%" PRIu32, course->constants.alignment));
    if (course->ndebug)
        list_add(&command, "-DNDEBUG");
    if (course->constants.wide_sbrk)
        list_add(&command, "-Dmem_sbrk=mm_sbrk");
    return command;
}

/* Returns the folder that holds the survey. A process has one subject, and surveys it once. */
static const char *survey(const subject_t *subject, char **errors)
{
    static char *work;
    if (work != NULL)
        return work;
    char *const folder = scratch_folder("build");
    if (copy_source(subject, folder, errors)) {
        list_t command = build_command(subject, "survey", folder);
        if (run_and_free(&command, errors))
            return work = folder;
    }
    free(folder);
    return NULL;
}

char *subject_compile(const subject_t *subject, const char *const *flags, char **errors)
{
    const char *const work = survey(subject, errors);
    if (work == NULL)
        return NULL;
    char *const library = scratch_path("mm.so");
    list_t command = build_command(subject, "compile", work);
    list_add_lines(&command, LIBRARY_FLAGS);
    list_add(&command, "-o");
    list_add(&command, library);
    /* A debugger cannot look inside a zip, or know where make ran. */
    if (strcmp(subject->file, subject->source) != 0 && strchr(subject->file, '=') == NULL)
        list_take(&command,
                  must_format("-fdebug-prefix-map=%s=%s", subject->file, subject->source));
    for (; flags != NULL && *flags != NULL; flags++)
        list_add(&command, *flags);
    if (run_and_free(&command, errors))
        return library;
    free(library);
    return NULL;
}

bool subject_breaches(const subject_t *subject, list_t *breaches)
{
    char *output = NULL;
    const char *const work = survey(subject, &output);
    list_t command = work != NULL ? build_command(subject, "object", work) : (list_t){0};
    bool known = work != NULL && run_and_free(&command, &output);
    if (known) {
        const globals_t globals = subject->course.globals;
        list_add(&command, "sh");
        list_take(&command, embedded_kit_path("rules.sh"));
        list_take(&command, path_join(work, "plain.o"));
        list_add(&command, subject->file);
        list_take(&command, globals == GLOBALS_FEW_BYTES
                                ? must_format("%d", GLOBAL_BYTES)
                                : must_copy(globals == GLOBALS_ANY ? "any" : "scalars"));
        known = process_run(&command, &output);
        list_free(&command);
    }
    if (known)
        list_add_lines(breaches, output);
    free(output);
    return known;
}
