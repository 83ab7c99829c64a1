/* compile: lets make compile an allocator exactly as the driver does.
 *
 *     compile STEP FILE FOLDER SIZE-FLAG FLAG... -- FLAG...
 *
 * The flags before "--" are also used if the driver compiles the file again. The flags after it are
 * only for this object file. The compiler is $CC. The steps are:
 *     names     print the symbols that the file defines or uses, as nm -P does
 *     object    write FOLDER/allocator.o
 *     builtin   also write FOLDER/about.c, which describes the allocator to the driver */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "driver/allocator/compile.h"
#include "driver/os/home.h"
#include "driver/os/process.h"
#include "driver/os/scratch.h"

enum { STEP = 1, FILE_NAME, FOLDER, SIZE_FLAG, FIRST_FLAG };

/* Prints a field's initializer: `text` as a C string literal, or 0 if `text` is NULL. */
static void print_field(FILE *out, const char *name, const char *text)
{
    fprintf(out, ".%s = %s", name, text != NULL ? "\"" : "0");
    for (const char *at = text; at != NULL && *at != '\0'; at++)
        fprintf(out, *at < ' ' || *at > '~' || strchr("\"\\?", *at) != NULL ? "\\%03o" : "%c",
                (unsigned char)*at);
    fputs(text != NULL ? "\",\n" : ",\n", out);
}

static void write_about(const char *path, const build_t *build, bool linked_in)
{
    const source_t *const source = build->source;
    list_t violations = {0};
    const bool checked = compile_check_rules(build, &violations);
    FILE *const out = must_create(path);
    fputs("#include \"driver/allocator/builtin.h\"\nconst builtin_t mdriver_builtin = {\n", out);
    print_field(out, "name", source->name);
    print_field(out, "folder", realpath(source->beside, NULL));
    print_field(out, "text", source_text(source));
    print_field(out, "flags", list_join(&source->flags, "\n"));
    print_field(out, "course_flags", linked_in ? compile_course_flags(build->course) : NULL);
    print_field(out, "violations", checked ? list_join(&violations, "\n") : NULL);
    fprintf(out, ".in_handout = %d};\n", build->course->folder != NULL);
    must_close(out, path);
}

/* Returns whether the file compiles as 32-bit. If it does, `object` is left as an empty object
 * file, and the driver compiles the allocator at run time. */
static bool builds_as_32_bit(build_t *build, const char *object)
{
    list_t empty = compiler_command(build->compiler);
    list_add_each(&empty, "-c", "-x", "c", "/dev/null", "-o", object, NULL);
    *build = (build_t){.source = build->source,
                       .course = build->course,
                       .compiler = {build->compiler.name, "-m32"}};
    char *messages = NULL;
    return compile_object(build, &(list_t){0}, object, &messages) && process_run(&empty, NULL);
}

/* The program is short-lived, and frees nothing. */
int main(int argc, char **argv)
{
    if (argc < FIRST_FLAG)
        errx(EXIT_TROUBLE, "usage: compile STEP FILE FOLDER SIZE-FLAG FLAG... -- FLAG...");
    home_find(argv[0]);
    scratch_open(argv[FOLDER]);
    source_t source;
    course_t course;
    const char *reason = source_find(argv[FILE_NAME], NULL, NULL, &source);
    if (reason != NULL || (reason = course_find(source.beside, &course)) != NULL)
        errx(EXIT_FAULT, "%s", reason);

    list_t object_flags = {0};
    list_t *flags = &source.flags;
    list_free(flags);
    for (int i = FIRST_FLAG; i < argc; i++)
        if (strcmp(argv[i], "--") == 0)
            flags = &object_flags;
        else
            list_add(flags, argv[i]);
    build_t build = {.source = &source,
                     .course = &course,
                     .compiler = {compiler_default().name, argv[SIZE_FLAG]}};
    if (strcmp(argv[STEP], "names") == 0) {
        const char *const errors = compile_survey(&build);
        fputs(errors != NULL ? errors : build.symbols, errors != NULL ? stderr : stdout);
        return errors != NULL ? EXIT_FAULT : EXIT_SUCCESS;
    }

    const bool builtin = strcmp(argv[STEP], "builtin") == 0;
    const char *const object = path_join(argv[FOLDER], "allocator.o");
    char *messages = NULL;
    const bool built = compile_object(&build, &object_flags, object, &messages);
    const bool only_32 = !built && builtin && builds_as_32_bit(&build, object);
    if (only_32)
        printf("%s builds only as 32-bit\n", source.file);
    else
        fputs(messages, stderr);
    if (builtin && (built || only_32))
        write_about(path_join(argv[FOLDER], "about.c"), &build, built);
    return built || only_32 ? EXIT_SUCCESS : EXIT_FAULT;
}
